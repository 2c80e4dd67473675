# Bash reads this before each command of a page. It keeps npm, Wrangler and curl on this machine.
#
# The test sets DOCS_URL and DOCS_TOKEN for the local Worker, DOCS_PACKAGE to the package's file name,
# DOCS_INSTALLED to a node_modules that holds the package, and DOCS_NOTES to a folder for what it reads afterwards.

# Fails the test, whatever the page does with the status.
refuse() {
  echo "$*" >>"$DOCS_NOTES/refused"
  return 2
}

npm() {
  case $1 in
    init | pkg | ls | run) command npm "$@" ;;
    install | i | ci)
      local word
      for word in "${@:2}"; do
        [[ $word == -* || ${word##*/} == "$DOCS_PACKAGE" || -d $DOCS_INSTALLED/$word ]] ||
          refuse "npm can install only $DOCS_PACKAGE and its dependencies, and not $word"
      done
      [[ -e node_modules ]] || ln -s "$DOCS_INSTALLED" node_modules
      ;;
    *) refuse "npm $1 cannot be run" ;;
  esac
}

npx() {
  case $1 in
    anteroom) npx_anteroom "${@:2}" ;;
    wrangler) npx_wrangler "${@:2}" ;;
    *) refuse "npx $1 cannot be run" ;;
  esac
}

npx_anteroom() {
  local anteroom=node_modules/.bin/anteroom
  if [[ ${ANTEROOM_URL:-} == https://* ]]; then
    local -x ANTEROOM_URL=$DOCS_URL ANTEROOM_TOKEN=$DOCS_TOKEN
  fi
  # Where an option is given twice, the last one counts.
  case $1 in
    dev)
      # With an origin, or outside a project, the runtime would make the Worker's fetches itself, out of loopback.js's sight.
      [[ -f wrangler.toml ]] || refuse "dev can be run only in a project" || return
      printf '\nORIGIN=\n' | tee -a .dev.vars $(compgen -G '.dev.vars.*') >/dev/null
      $anteroom "$@" --port 0 --origin ""
      ;;
    # The page's own crowd would take minutes, so it is only planned, and a small one is sent.
    load) $anteroom "$@" --dry-run && $anteroom "$@" --visitors 5 --within 1 --seconds 4 ;;
    *) $anteroom "$@" ;;
  esac
}

npx_wrangler() {
  local wrangler=node_modules/.bin/wrangler said=$DOCS_NOTES/wrangler word
  if [[ $1 == deploy ]]; then
    $wrangler "$@" --dry-run 2>&1 | tee "$said" || return
    # Wrangler only warns of these.
    ! grep -E 'Unexpected fields|No environment found' "$said" || refuse "Wrangler warns of a mistake"
    return
  fi
  # Any other command needs an account, so only its help is read. For one that does not exist, that is a list of commands.
  $wrangler "$@" --help >"$said" || return
  ! grep -qE '^(COMMANDS|ACCOUNT)' "$said" || refuse "Wrangler has no command $*"
  for word in "$@"; do
    [[ $word != --* ]] || grep -q -- "${word%%=*}\b" "$said" || refuse "Wrangler has no option $word"
  done
}

# Ends with 22, as `curl --fail` does, unless the answer is a 2xx.
curl() {
  local word words=() answer status
  for word in "$@"; do
    if [[ $word =~ ^https?://([a-z]+\.)?example\.com(/.*)?$ ]]; then word=$DOCS_URL${BASH_REMATCH[2]}; fi
    words+=("$word")
  done
  [[ " ${words[*]}" == *" $DOCS_URL"* ]] || refuse "curl may call only the local Worker" || return
  answer=$(mktemp "$DOCS_NOTES/curl.XXXXXX")
  command curl --no-progress-meter --connect-to "::${DOCS_URL#http://}" "${words[@]}" \
    --dump-header "$answer.head" >"$answer" || return
  # The page may read only the first lines.
  cat "$answer" || true
  status=$(awk '/^HTTP\// { status = $2 } END { print status }' "$answer.head")
  [[ $status == 2?? ]] || { echo "curl was answered with $status: $(head -c 500 "$answer")" >&2 && return 22; }
}

# A script that the page runs gets the stand-ins too.
export -f refuse npm npx npx_anteroom npx_wrangler curl

# A failure counts also inside `export NAME=$(…)`, which would hide it. Every variable goes on to the next command.
trap 'echo $? >"$DOCS_NOTES/status"' ERR
trap 'env -0 >"$DOCS_NOTES/variables"' EXIT
unset BASH_ENV
set -aeEu -o pipefail
