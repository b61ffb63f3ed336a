#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# Usage: bash sample.sh FOLDER TOOL RATE OPTION PROGRAM...
# Runs one rank under a sampling profiler, or plain, and notes its times.
# shellcheck source=/dev/null
source "$KIT/recipes.sh"
folder=$1/$KIT_RANK tool=$2 rate=$3 option=$4 words=()
shift 4
mkdir -p -- "$folder" || exit 1
case $tool in
perf)
  read -ra options <<<"$option"
  recipe perf_record
  words+=("${options[@]}" --freq "$rate" --output "$folder/samples" --)
  ;;
gperftools)
  recipe gperftools "$folder/samples" "$rate"
  words=(env "LD_PRELOAD=$option${LD_PRELOAD:+:$LD_PRELOAD}" "${words[@]}")
  ;;
py-spy)
  recipe "$option" "$folder/samples" "$rate"
  words=(py-spy "${words[@]}")
  ;;
esac
TIMEFORMAT='%3R %3U %3S'
# py-spy's own status says nothing of the program's.
{ time "${words[@]}" "$@" 2>&3; } 3>&2 2>"$folder/time" || [[ $tool == py-spy && -s $folder/samples ]]
