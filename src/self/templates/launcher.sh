#!/bin/sh
# Written by memhub. Agents and your PATH point here, so upgrading memhub or Node changes nothing for them.
home={{home}}
program={{program}}
runtime={{runtime}}
export MEMHUB_HOME="${MEMHUB_HOME:-$home}"

# Runs a script with the runtime that installed memhub or, once that is gone, with any other.
run() {
  command -v "$runtime" >/dev/null 2>&1 || find_runtime
  case $runtime in
    *deno) exec "$runtime" {{denoFlags}} "$@" ;;
  esac
  [ "$1" != "$program" ] || set -- "${program%/*}/start.js" "$@"
  # Without --, Node reads an --env-file that is meant for a wrapped command.
  exec "$runtime" -- "$@"
}

# An agent started from the desktop may have a bare PATH, so the usual places are tried too.
find_runtime() {
  for runtime in node /opt/homebrew/bin/node /usr/local/bin/node "$HOME/.volta/bin/node" \
    "${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node "$HOME/.local/share/fnm/aliases/default/bin/node"; do
    "$runtime" -e 'process.exit(process.getBuiltinModule && URL.parse ? 0 : 1)' </dev/null >/dev/null 2>&1 && return
  done
  for runtime in deno "$HOME/.deno/bin/deno"; do
    command -v "$runtime" >/dev/null 2>&1 && return
  done
  echo 'memhub needs Node 20.18.1 or later, or Deno 2, and found neither on PATH.' >&2
  exit 127
}

ask_runtime() {
  cd "$MEMHUB_HOME/run" || return
  ms=$MEMHUB_HOOK_TIMEOUT_MS
  [ -n "$ms" ] || read -r ms <hook-timeout
  case $ms in '' | 0* | *[!0-9]*) ms=2000 ;; esac
  # curl takes 0.0 for no limit.
  [ "$ms" -ge 100 ] || ms=100
  # In a locale with a decimal comma, curl would refuse the time limit. Setting up TLS, which it does not need here, takes
  # an eighth of its time.
  printf '{{frame}}%s' "$OLDPWD" {{variables}} "$payload" |
    LC_ALL=C OPENSSL_CONF=/dev/null GNUTLS_NO_IMPLICIT_INIT=1 \
      curl -q --silent --fail --noproxy '*' --max-time "$((ms / 1000)).$((ms % 1000 / 100))" --unix-socket hook.sock \
      --header 'Expect:' --data-binary @- "http://localhost/hook/$1"
}

# A hook prints whole output or none, and always exits 0.
if [ "$1" = hook ] && [ "$2" = handle ]; then
  exec 2>/dev/null
  unset NODE_OPTIONS
  if command -v curl >/dev/null; then
    payload=$(cat)
    output=$(ask_runtime "$3")
    case $? in
      0) ;;
      28) output=$(printf %s "$payload" | run "$program" "$@" --timed-out) || output= ;;
      *) output=$(printf %s "$payload" | run "$program" "$@") || output= ;;
    esac
  else
    output=$(run "$home/bin/hook-relay.js" "$program" "$@") || output=
  fi
  [ -z "$output" ] || printf '%s\n' "$output"
  exit 0
fi

[ "$1" != mcp ] || unset NODE_OPTIONS
run "$program" "$@"
