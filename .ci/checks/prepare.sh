# Sourced by the checks that drive the command against packages from npm. It makes
# the folder $work with the command, these scripts and the packages, and goes there.
# CODEMODE_PACKAGES may name a node_modules folder that has the packages already.
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -C "$project" -o "$work/bin/codemode" ./cmd/codemode
cp "$project"/.ci/checks/*.mjs "$work"
PATH=$work/bin:$PATH
cd "$work" || exit

packages() {
	if [ -n "${CODEMODE_PACKAGES:-}" ]; then
		ln -s "$CODEMODE_PACKAGES" node_modules
	else
		npm install --prefix "$work" --ignore-scripts --no-audit --no-fund --loglevel=error "$@"
	fi
}
