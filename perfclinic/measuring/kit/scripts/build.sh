#!/bin/bash -l
# Part of a Perfclinic measurement kit; not evidence.
# Usage: bash build.sh CODE_FOLDER
# Runs the owner's build commands here, with the kit's modules.
code=$(cd -- "${1:?Give the folder in which the build commands start.}" && pwd) || exit 1
cd -- "$(dirname -- "${BASH_SOURCE[0]}")" || exit 1
# shellcheck source=/dev/null
source ./steps.sh
check_read owner/build-commands.txt
# shellcheck source=/dev/null
source ./environment.sh
cd -- "$code" && bash -e "$KIT/owner/build-commands.txt"
