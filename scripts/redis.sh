# shellcheck shell=bash
# Finds, starts and stops a Redis for the other scripts. Keep it working on bash 3.2, which macOS ships.

redis_port=
redis_pid=
redis_container=
redis_directory=

say() { printf '%s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

require_maven() {
  have mvn || fail "Maven is not on the PATH. Install Maven 3.8.7 or newer, and JDK 17 or newer."
}

# Exports REDIS_SERVER as the full path of the binary to run, or empty if Redis is to run in Docker.
find_redis() {
  local binary
  if [ -n "${REDIS_SERVER:-}" ]; then
    binary=$(type -P -- "$REDIS_SERVER") ||
      fail "REDIS_SERVER is '$REDIS_SERVER', which is not an executable file: set it to the full path of" \
        "redis-server or valkey-server, or unset it."
  elif ! binary=$(type -P redis-server || type -P valkey-server); then
    if have docker && docker info >/dev/null 2>&1; then
      export REDIS_SERVER=
      return
    fi
    install_redis
    binary=$(type -P redis-server) || fail "Redis is installed but not on the PATH. Name its binary in REDIS_SERVER."
  fi
  case $binary in
    /*) export REDIS_SERVER=$binary ;;
    *) export REDIS_SERVER=$PWD/$binary ;;
  esac
  case $("$REDIS_SERVER" --version 2>&1) in
    *" v="[1-5].* | *" v=6.0."*) fail "$REDIS_SERVER is older than Redis 6.2. Name a newer server in REDIS_SERVER." ;;
    *" v="*) ;;
    *) fail "$REDIS_SERVER is not a Redis server. Set REDIS_SERVER to the full path of redis-server or valkey-server." ;;
  esac
}

install_redis() {
  local missing="Found no redis-server, valkey-server or Docker engine."
  local by_hand="Install Redis 6.2 or newer, or name a server's binary in REDIS_SERVER."
  if have apt-get; then
    say "$missing Installing Redis with apt-get."
    # One unreachable source fails the update, yet the package may well be in the others.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends redis-server >/dev/null ||
      fail "apt-get could not install redis-server. $by_hand"
    # The package starts a system service, now and at every boot, and only its binary is wanted.
    { as_root service redis-server stop && as_root update-rc.d redis-server disable; } >/dev/null 2>&1 ||
      say "Could not turn off the system's redis-server service. These scripts don't use it."
  elif have brew; then
    say "$missing Installing Redis with Homebrew."
    brew install redis || fail "Homebrew could not install redis. $by_hand"
  else
    fail "$missing $by_hand"
  fi
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Starts the Redis that find_redis chose, on 127.0.0.1, and sets redis_port. Arrange for stop_redis to run first.
start_redis() {
  if [ -n "$REDIS_SERVER" ]; then start_redis_binary; else start_redis_container; fi
}

start_redis_binary() {
  redis_directory=$(mktemp -d "${TMPDIR:-/tmp}/reliable-streams.XXXXXX")
  local log=$redis_directory/log
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    redis_port=$((10000 + RANDOM % 10000))
    : >"$log"
    # In a process group of its own, Redis doesn't get the terminal's Ctrl-C and so outlasts its clients.
    set -m
    "$REDIS_SERVER" --bind 127.0.0.1 --port "$redis_port" --dir "$redis_directory" --save '' --appendonly yes \
      </dev/null >>"$log" 2>&1 &
    redis_pid=$!
    set +m
    while kill -0 "$redis_pid" 2>/dev/null; do
      if grep -q 'Ready to accept connections' "$log"; then return; fi
      sleep 0.05
    done
    redis_pid=
    grep -q 'already in use' "$log" || break
  done
  fail "Redis did not start. Its output: $(tail -n 20 "$log")"
}

start_redis_container() {
  redis_container=$(docker run --detach --rm --publish 127.0.0.1::6379 redis:8.2-alpine \
    redis-server --save '' --appendonly yes)
  redis_port=$(docker port "$redis_container" 6379/tcp)
  redis_port=${redis_port##*:}
  local deadline=$((SECONDS + 60))
  until [ "$(docker exec "$redis_container" redis-cli ping 2>/dev/null)" = PONG ]; do
    [ $SECONDS -lt $deadline ] || fail "Redis did not start in Docker. Its output: $(docker logs "$redis_container" 2>&1)"
    sleep 0.2
  done
}

stop_redis() {
  if [ -n "$redis_pid" ]; then stop_process "$redis_pid"; fi
  if [ -n "$redis_container" ]; then docker rm --force --volumes "$redis_container" >/dev/null || true; fi
  if [ -n "$redis_directory" ]; then rm -rf "$redis_directory"; fi
}

stop_process() {
  kill "$1" 2>/dev/null || true
  wait "$1" 2>/dev/null || true
}
