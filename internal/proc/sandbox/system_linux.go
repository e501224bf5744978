package sandbox

import "os"

var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts",
	sharedMemory,
}

// System returns the policy that opens the system's programs and settings, and nothing of any user's.
func System() Policy {
	policy := Policy{
		Readable: []string{
			"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/nix", "/gnu", "/snap",
			"/proc", "/sys", "/var/lib/dpkg", "/var/lib/rpm", "/var/lib/gems", "/var/lib/ca-certificates",
			"/var/lib/sss/mc", "/var/cache/fontconfig", "/run/current-system",
			// This is often a link to elsewhere.
			"/etc/resolv.conf",
		},
		// These tell the name of a user whom /etc/passwd does not list.
		Sockets: []string{"/var/lib/sss/pipes/nss", "/run/systemd/userdb"},
	}
	if os.Geteuid() == 0 {
		policy.Hidden = []string{
			"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssl/private", "/etc/pki/tls/private",
			"/etc/ssh/ssh_host_rsa_key", "/etc/ssh/ssh_host_ecdsa_key", "/etc/ssh/ssh_host_ed25519_key",
		}
	}
	return policy
}
