#!/usr/bin/env bash
# Tests scripts/slurm.sh on a real one-node cluster: one task is killed and requeued, and the merged folder must equal
# that of a single run. The cluster has its own network and processes, and ends with this script.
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
shard_has_begun() { [[ -f out/manifest.1-of-3.jsonl ]] && (($(wc -l <out/manifest.1-of-3.jsonl) > 10)); }

start_cluster
echo '{"copies": 500, "pipeline": [{"op": "random_resized_crop", "width": 64, "height": 64}]}' >recipe.json
mkdir photos
for folder in a b c; do cp -r "$root/samples/photos" "photos/$folder"; done

jobs=$(AUGMILL=$program AUGMILL_CPUS=1 "$root/scripts/slurm.sh" 3 recipe.json photos out)
read -r array merge <<<"$jobs"
await "shard 1" shard_has_begun
for pid in $(scontrol listpids | awk 'NR > 1 { print $1 }'); do
  if tr '\0' ' ' <"/proc/$pid/cmdline" | grep -q -- '--shard 1/3'; then kill -KILL "$pid"; fi
done
await "the jobs" queue_is_empty
tail -n 4 augmill-*.log

[[ $(scontrol show job "${array}_1") == *Restarts=1* ]] || die "shard 1 was not requeued"
grep -q 'up to date' "augmill-${array}_1.log" || die "shard 1 did not go on from where it was"
[[ $(scontrol show job "$merge") == *JobState=COMPLETED* ]] || die "the merge failed"
"$program" run recipe.json photos single --quiet
diff -r single out
echo "Passed on $(sinfo --version): the merged folder equals a single run's."
