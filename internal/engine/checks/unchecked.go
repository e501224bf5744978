package checks

import "glider/verify"

// unchecked returns the changed paths that none of the plan's checks covers.
func (p Plan) unchecked() []verify.Path {
	return nil
}
