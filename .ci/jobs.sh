# Sourced. Runs steps side by side, and shows each one's output in one piece.
scratch=$(mktemp -d)
declare -A job_ids
# After a failure the other steps still run to their end, since a stopped apt-get leaves the system half set up.
trap 'wait; rm -rf "$scratch"' EXIT

# start NAME COMMAND...
start() {
  local name=$1
  shift
  "$@" > "$scratch/$name.log" 2>&1 &
  job_ids[$name]=$!
}

# finish NAME: waits for the step, and fails if it did.
finish() {
  local status=0
  wait "${job_ids[$1]}" || status=$?
  cat "$scratch/$1.log"
  ((status == 0)) || echo "$1 failed with status $status" >&2
  return "$status"
}
