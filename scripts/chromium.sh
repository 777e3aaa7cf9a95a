# shellcheck shell=bash
# Finds or installs the browser for the dashboard's tests. Source redis.sh first.

# The tests look in the same places: CHROMIUM and CHROMEDRIVER, or else the PATH.
find_chromium() {
  local by_hand="Install Chromium or Chrome and the matching ChromeDriver, and name them in CHROMIUM and CHROMEDRIVER."
  local name
  for name in CHROMIUM CHROMEDRIVER; do
    [ -z "${!name:-}" ] || type -P -- "${!name}" >/dev/null ||
      fail "$name is '${!name}', which is not an executable file: set it to the program's full path, or unset it."
  done
  if have_chromium; then return; fi

  # Ubuntu's packages of these names only lead to a snap, and Homebrew's Chromium is unsigned.
  grep -qx 'ID=debian' /etc/os-release 2>/dev/null || fail "The dashboard's tests need a browser. $by_hand"
  say "Found no Chromium with a ChromeDriver. Installing them with apt-get."
  as_root apt-get update -qq || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium chromium-driver \
    >/dev/null || fail "apt-get could not install chromium and chromium-driver. $by_hand"
}

have_chromium() {
  have "${CHROMEDRIVER:-chromedriver}" && {
    have "${CHROMIUM:-chromium}" || have chromium-browser || have google-chrome ||
      have "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
  }
}
