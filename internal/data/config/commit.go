package config

// Commit says how the commits that Glider lands or pushes are made.
type Commit struct {
	// Hooks has the project's git hooks run for them.
	Hooks bool `yaml:"hooks"`
	// Signoff adds the user's Signed-off-by.
	Signoff bool `yaml:"signoff"`
}
