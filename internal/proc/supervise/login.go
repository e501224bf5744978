package supervise

import "glider/internal/proc/login"

// keepLogins keeps each copy in step with the user's file until release is called.
// A token that cannot be handed back stays in its copy, for login.Recover to collect or report.
func keepLogins(copies []login.Copy) (release func(), err error) {
	var releases []func() error
	release = func() {
		for _, one := range releases {
			_ = one()
		}
	}
	for _, copied := range copies {
		one, err := copied.Keep()
		if err != nil {
			release()
			return nil, err
		}
		releases = append(releases, one)
	}
	return release, nil
}
