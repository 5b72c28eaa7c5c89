#!/usr/bin/env bash
# Tests scripts/slurm.sh on a real one-node cluster: one task is killed, another is warned of its time limit, both are
# requeued, and the merged folder must equal that of a single run.
# The cluster has its own network and processes, and ends with this script.
#
#   sudo scripts/test_slurm.sh [PROGRAM]     needs Debian's slurmctld, slurmd, slurm-client, munge and iproute2
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")

die() {
  echo "$0: $*" >&2
  exit 1
}

if [[ ${1:-} != --inside ]]; then
  ((EUID == 0)) || die "needs root, to make namespaces"
  for tool in slurmctld slurmd sbatch munged ip; do command -v "$tool" >/dev/null || die "needs $tool"; done
  program=$(realpath -e "${1:-$root/build/augmill}")
  work=$(mktemp -d)
  unshare --net --uts --pid --mount-proc --kill-child "$0" --inside "$program" "$work" || die "failed; see $work"
  rm -rf "$work"
  exit
fi

program=$2
work=$3
cd "$work"

# await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 180))
  until "${@:2}"; do
    ((SECONDS < deadline)) || die "gave up waiting for $1"
    sleep 0.1
  done
}

start_cluster() {
  hostname localhost
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo # Slurm's resolver finds nothing without a second address.

  chmod 755 .
  mungekey --create --keyfile=munge.key
  munged --foreground --key-file=munge.key --socket="$work/munge.socket" --pid-file=munge.pid \
    --seed-file=munge.seed 2>munge.log &
  await munge test -S munge.socket

  export SLURM_CONF=$work/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=augmill
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$work/munge.socket,cred_expire=10
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=2
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
  mkdir state spool
  slurmctld -D >slurmctld.log 2>&1 &
  slurmd -D >slurmd.log 2>&1 &
  await "the node" node_is_idle
}

node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
shard_has_begun() { [[ -f out/manifest.$1-of-3.jsonl ]] && (($(wc -l <"out/manifest.$1-of-3.jsonl") > 10)); }
submit() { AUGMILL=$program AUGMILL_CPUS=1 "$root/scripts/slurm.sh" "$@"; }
is_refused() { ! submit "$@" 2>/dev/null && queue_is_empty; }

start_cluster
cat >recipe.json <<END
{"copies": 200, "split": {"val": 0.25, "resplit": true}, "tile": {"width": 96, "height": 96},
 "pipeline": [{"op": "mosaic", "width": 128, "height": 128}, {"op": "affine", "rotate": [-20, 20]}]}
END
call=(recipe.json "$root/samples/shapes/data.yaml" out --to coco)

is_refused 3 "${call[@]}" --coppies 2 || die "a mistyped flag was queued"
is_refused 3 "${call[@]}" -j 2 || die "-j was queued"
is_refused 3 recipe.json nowhere out || die "a missing INPUT was queued"
is_refused 3 --copies 2 "${call[@]}" || die "a flag before OUTPUT was queued"
is_refused 3 "${call[@]}" --dry-run || die "a dry run was queued"
is_refused 1002 "${call[@]}" || die "more shards than MaxArraySize were queued"

read -r array merge < <(submit 3 "${call[@]}")
# Of the six images, none falls to shard 2.
await "shard 0" shard_has_begun 0
for pid in $(scontrol listpids | awk 'NR > 1 { print $1 }'); do
  if tr '\0' ' ' <"/proc/$pid/cmdline" | grep -q -- '--shard 0/3'; then kill -KILL "$pid"; fi
done
await "shard 1" shard_has_begun 1
scancel --batch --signal=USR1 "${array}_1"
await "the jobs" queue_is_empty
tail -n 4 augmill-*.log

for task in 0 1; do
  [[ $(scontrol show job "${array}_$task") == *Restarts=1* ]] || die "shard $task was not requeued"
  grep -q 'up to date' "augmill-${array}_$task.log" || die "shard $task did not go on from where it was"
done
[[ $(scontrol show job "$merge") == *JobState=COMPLETED* ]] || die "the merge failed"
"$program" run recipe.json "${call[1]}" single --to coco --quiet
diff -r single out

# Every task is refused, as the recipe is gone by the time that it starts. The older run in OUTPUT is still whole.
scontrol update PartitionName=all State=DOWN
read -r array merge < <(submit 3 "${call[@]}")
rm recipe.json
scontrol update PartitionName=all State=UP
await "the jobs" queue_is_empty
[[ $(scontrol show job "$merge") == *JobState=FAILED* ]] || die "the merge passed, though no shard ran"
echo "Passed on $(sinfo --version): the merged folder equals a single run's."
