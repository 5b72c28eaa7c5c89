#!/usr/bin/env bash
# Spreads one run over a Slurm cluster: a scan of INPUT, a job array of shards, and a merge, each after the last.
#
#   scripts/slurm.sh SHARDS RECIPE INPUT OUTPUT [FLAG OF augmill run...]
#
# It prints the ids of the array and of the merge. Every node must see the program, the three paths and the current folder.
#   AUGMILL       the program (default: augmill)
#   AUGMILL_CPUS  the CPUs of each shard (default: 4)
#   SBATCH_...    sbatch's own variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT
set -euo pipefail
export AUGMILL=${AUGMILL:-augmill}

refuse() {
  printf '%s: %s\n' "$0" "$*" >&2
  exit 2
}

# A mistake shows now, not after hours in the queue. One shard of a million has next to no images to read.
check_call() {
  local shards=$1 most messages code=0
  shift
  most=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 }')
  ((shards <= ${most:-shards})) || refuse "this cluster's MaxArraySize allows $most shards at most"
  messages=$("$AUGMILL" run "$@" --shard 0/1000000 --jobs "${AUGMILL_CPUS:-4}" --dry-run 2>&1 >/dev/null) || code=$?
  # Exit 3 may only mean that this node lacks the device.
  ((code < 2 || code == 3)) || refuse "nothing was queued, as the run would be refused:"$'\n'"$messages"
}

submit() {
  # The merge job takes OUTPUT by its place, and a queued job has no stdin.
  if (($# < 4)) || [[ ! $1 =~ ^[1-9][0-9]*$ || $2 == -* || $3 == -* || $4 == -* ]]; then
    refuse "usage: $0 SHARDS RECIPE INPUT OUTPUT [FLAG OF augmill run...]"
  fi
  local shards=$1 output=$4 scan array merge flag
  for flag in "${@:5}"; do
    [[ ! $flag =~ ^(--dry-run|--help|-h)$ ]] || refuse "nothing was queued, as $flag makes nothing"
  done
  check_call "$@"
  scan=$(sbatch --parsable --job-name=augmill-scan --cpus-per-task="${AUGMILL_CPUS:-4}" \
    --output=augmill-%j_scan.log "$0" --as-scan "${@:2}")
  # After any ending: without the scan, the shards only take longer.
  array=$(sbatch --parsable --job-name=augmill --array="0-$((shards - 1))" --cpus-per-task="${AUGMILL_CPUS:-4}" \
    --dependency="afterany:${scan%%;*}" \
    --requeue --signal=B:USR1@60 --open-mode=append --output=augmill-%A_%a.log "$0" --as-shard "$@")
  array=${array%%;*}
  # After any ending, not only success, so that it can say which shard did not finish.
  merge=$(sbatch --parsable --job-name=augmill-merge --dependency="afterany:$array" \
    --output="augmill-${array}_merge.log" "$0" --as-merge "$output" "$array" "$shards")
  echo "$array ${merge%%;*}"
}

shard() {
  local shards=$1 task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID code=0 timed_out=false
  shift
  "$AUGMILL" run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "$SLURM_CPUS_PER_TASK" &
  local run=$!
  # SIGUSR1 comes a minute before the time limit. The SIGTERM of scancel is not caught, so a cancelled task stays so.
  trap 'timed_out=true; kill -TERM "$run" || true' USR1
  wait "$run" || code=$?
  # The trap cuts the first wait short.
  if ((code == 128 + $(kill -l USR1))); then
    code=0
    wait "$run" || code=$?
  fi

  # Exits 1 and 2 would come again. After any other, a new attempt goes on from where this one was.
  if ((code < 2)); then
    touch "augmill-$task.done"
  elif ((code > 2)); then
    # SLURM_RESTART_COUNT counts every requeue, so crashes are counted in a file, one byte each.
    touch "augmill-$task.crashes"
    $timed_out || echo >>"augmill-$task.crashes"
    if (($(wc -c <"augmill-$task.crashes") <= 3 && ${SLURM_RESTART_COUNT:-0} < 100)); then
      scontrol requeue "$task"
    fi
  fi
  return "$code"
}

# OUTPUT may hold an older run that is whole, so `merge` alone cannot tell that these tasks did their work.
merge() {
  local output=$1 array=$2 shards=$3 task unfinished=()
  for ((task = 0; task < shards; task++)); do
    [[ -e augmill-${array}_$task.done ]] || unfinished+=("$task")
  done
  rm -f "augmill-${array}"_*.done "augmill-${array}"_*.crashes
  ((${#unfinished[@]} == 0)) || refuse "these shards did not finish: ${unfinished[*]}; see augmill-${array}_*.log"
  "$AUGMILL" merge "$output"
}

case ${1:-} in
--as-scan) "$AUGMILL" run "${@:2}" --scan-only --jobs "$SLURM_CPUS_PER_TASK" ;;
--as-shard) shard "${@:2}" ;;
--as-merge) merge "${@:2}" ;;
*) submit "$@" ;;
esac
