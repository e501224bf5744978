#!/bin/sh
# Written by `glider hooks install`. `glider hooks uninstall` puts back what was here.
{{- if .TakesInput}}
input=$(cat)
feed() { [ -z "$input" ] || printf '%s\n' "$input"; }
{{- end}}

# The hook that was here goes first, under its own name where that is possible.
earlier="${0%/*}{{.MirrorSuffix}}/{{.Name}}"
[ -e "$earlier" ] || earlier="$0{{.EarlierSuffix}}"
if [ -x "$earlier" ]; then
	{{if .TakesInput}}feed | {{end}}"$earlier" "$@" || exit
fi

glider=glider
{{- if .Program}}
command -v glider >/dev/null || glider={{.Program}}
{{- end}}
if ! command -v "$glider" >/dev/null; then
	echo "glider: the {{.Name}} hook cannot find the glider program; put it on PATH, or delete $0" >&2
	exit 1
fi
{{if .TakesInput}}feed | {{else}}exec {{end}}"$glider" hooks run {{.Name}} -- "$@"
