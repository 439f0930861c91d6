# Announces and times the steps of ./run.
# shellcheck shell=bash

export NINJA_STATUS='[%f/%t, %e s] '
current_step=set-up
step_log=

# Charges the time since the last call to the current step, and makes another current.
switch_step() {
  local file=${TMPDIR:-/tmp}/remat-times.$$
  # In a pipe, `times` would report on a new shell.
  times >"$file"
  step_log+="$current_step|$SECONDS|$(awk -F'[ms ]+' '{ cpu += 60 * ($1 + $3) + $2 + $4 } END { print cpu }' "$file")"$'\n'
  rm "$file"
  current_step=$1
}

# timed STEP COMMAND...
timed() {
  local outer=$current_step
  switch_step "$1"
  "${@:2}"
  local status=$?
  switch_step "$outer"
  return "$status"
}

announce() { printf '\n== %s\n' "$1" >&2; }

# Runs each of the named functions that has not run yet.
finished=" "
once() {
  local name
  for name; do
    [[ $finished == *" $name "* ]] && continue
    announce "${name/_/ }"
    timed "${name/_/ }" "$name"
    finished+="$name "
  done
}

# Prints how long each step took. A step's time leaves out its downloads and the steps that it needed.
print_times() {
  switch_step set-up
  printf '\n| Step | Seconds | CPU seconds |\n|---|---|---|\n'
  printf %s "$step_log" | awk -F'|' '
    !($1 in wall) { order[++count] = $1 }
    { wall[$1] += $2 - last_wall; cpu[$1] += $3 - last_cpu; last_wall = $2; last_cpu = $3 }
    END {
      for (i = 2; i <= count; i++) printf "| %s | %d | %.0f |\n", order[i], wall[order[i]], cpu[order[i]]
      printf "| all | %d | %.0f |\n", last_wall, last_cpu
    }'
} >&2
