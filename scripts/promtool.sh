# shellcheck shell=bash
# Checks the alert rules and Grafana's queries with Prometheus's own tool. It needs redis.sh. Keep it working on bash 3.2.

check_monitoring() {
  local promtool
  promtool=$(type -P promtool) || promtool=$(install_promtool)
  say "Checking the alert rules with $promtool."
  "$promtool" check rules "$1/alerts.yml" >&2
  "$promtool" test rules "$1/alerts.test.yml" >&2
  queries_as_rules "$1/grafana-dashboard.json" | "$promtool" check rules /dev/stdin >&2
}

# promtool parses queries only as rules, and a JSON string is also YAML.
queries_as_rules() {
  printf 'groups:\n- name: grafana\n  rules:\n'
  awk '/^ *"expr": / {
    sub(/^ *"expr": /, ""); sub(/,$/, ""); gsub(/\$__rate_interval/, "5m")
    print "  - {record: line" NR ", expr: " $0 "}"
  }' "$1"
}

# Prints the tool's path.
install_promtool() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/reliable-streams by_hand="Put promtool, from Prometheus, on the PATH."
  if [ -x "$cache/promtool" ]; then
    echo "$cache/promtool"
  elif have apt-get; then
    say "Found no promtool. Unpacking it from its Debian package into $cache."
    unpack_promtool "$cache" || { as_root apt-get update -qq >&2 || true; unpack_promtool "$cache"; } ||
      fail "apt-get could not fetch promtool. $by_hand"
    echo "$cache/promtool"
  elif have brew; then
    say "Found no promtool. Installing Prometheus with Homebrew."
    brew install prometheus >&2 || fail "Homebrew could not install prometheus. $by_hand"
    type -P promtool
  else
    fail "Found no promtool, apt-get or Homebrew. $by_hand"
  fi
}

# Installing the package would start a Prometheus server. Older releases have no package for the tool alone.
unpack_promtool() (
  work=$(mktemp -d "${TMPDIR:-/tmp}/reliable-streams.XXXXXX") || exit
  trap 'rm -rf "$work"' EXIT
  cd "$work" &&
    { apt-get download -qq promtool || apt-get download -qq prometheus; } >/dev/null 2>&1 &&
    dpkg-deb --extract ./*.deb . && mkdir -p "$1" && mv usr/bin/promtool "$1/"
)
