package config

// Service is a server that runs beside a task's commands.
type Service struct {
	Run string `yaml:"run"`
	// Ready passes once the server answers. Stop ends what Run started elsewhere.
	Ready string    `yaml:"ready"`
	Stop  string    `yaml:"stop"`
	Dir   Path      `yaml:"dir"`
	Paths []Pattern `yaml:"paths"`
}
