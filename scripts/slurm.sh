#!/usr/bin/env bash
# Spreads one run over a Slurm cluster: a job array of shards, and a merge that waits for them.
#
#   scripts/slurm.sh SHARDS RECIPE INPUT OUTPUT [FLAG OF augmill run...]
#
# It prints the ids of the two jobs. Every node must see the program and the three paths.
#   AUGMILL       the program (default: augmill)
#   AUGMILL_CPUS  the CPUs of each shard (default: 4)
#   SBATCH_...    sbatch's own variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT
set -euo pipefail

export AUGMILL=${AUGMILL:-augmill}

submit() {
  if (($# < 4)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SHARDS RECIPE INPUT OUTPUT [FLAG OF augmill run...]" >&2
    exit 2
  fi
  local shards=$1 recipe=$2 output=$4 array merge
  "$AUGMILL" check "$recipe" >/dev/null # A mistake shows now, not after hours in the queue.

  array=$(sbatch --parsable --job-name=augmill --array="0-$((shards - 1))" --cpus-per-task="${AUGMILL_CPUS:-4}" \
    --requeue --open-mode=append --output=augmill-%A_%a.log "$0" --as-shard "$@")
  array=${array%%;*}
  # After any ending, not only success: merge itself knows whether the shards are finished, and says which is not.
  merge=$(sbatch --parsable --job-name=augmill-merge --dependency="afterany:$array" \
    --output="augmill-${array}_merge.log" "$0" --as-merge "$output")
  echo "$array ${merge%%;*}"
}

shard() {
  local shards=$1 code=0
  shift
  "$AUGMILL" run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "$SLURM_CPUS_PER_TASK" || code=$?
  # Exits 1 and 2 would come again. After a kill or a fault of the machine, a new attempt goes on from where this one was.
  if ((code > 2 && ${SLURM_RESTART_COUNT:-0} < 3)); then
    scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
  fi
  return "$code"
}

case ${1:-} in
--as-shard) shard "${@:2}" ;;
--as-merge) "$AUGMILL" merge "$2" ;;
*) submit "$@" ;;
esac
