#!/bin/sh
# Records the worked example's two folders again. Needs perfclinic on the PATH, and two idle cores.
set -eu
example=$(cd "$(dirname "$0")/../../assessments/examples/neighbours" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
perfclinic example >/dev/null
sh -e "$example/commands.sh"
for side in before after; do
    # The journal names the folder and the host that it was made on.
    sed -i -e "s|$scratch|.|g" -e "s|\"$(uname -n)\"|\"node\"|g" "$side/measure.jsonl"
    find "$example/$side" -type f ! -name assessment.toml -delete
    cp "$side"/*.* "$example/$side"
done
