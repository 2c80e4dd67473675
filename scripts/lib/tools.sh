# Finds or installs the tools that the project needs. Source it from the repository root.
#
# Each `need_*` prefers a suitable tool on PATH, then installs one into a per-user cache (so that a
# fresh clone reuses it), and otherwise says what to install.

cache=${ANTEROOM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/anteroom}
wasm_target=wasm32-unknown-unknown
conda_rust=1.96.0
conda_node=24

# The conda folder exists only where PATH fell short. It goes first, or cargo would pick up the
# clippy and rustfmt of another toolchain.
export PATH="$cache/conda/bin:$PWD/node_modules/.bin:$PATH"
export WRANGLER_SEND_METRICS=false WRANGLER_SEND_ERROR_REPORTS=false
export CLOUDFLARE_CF_FETCH_ENABLED=false

say() { echo "anteroom: $*" >&2; }
fail() { say "$@" && exit 1; }
have() { command -v "$1" >/dev/null; }
at_least() { printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }
checksum() { find "$@" -type f -exec cksum {} + | LC_ALL=C sort | cksum; }
locked_version() { sed -n "/^name = \"$1\"\$/{n;s/version = \"\(.*\)\"/\1/p;}" Cargo.lock; }

conda_install() {
  local verb=create
  [[ -d $cache/conda/conda-meta ]] && verb=install
  say "installing $* into $cache/conda"
  micromamba "$verb" --yes --quiet --prefix "$cache/conda" --channel conda-forge "$@" >&2
  hash -r
}

# Installs a Debian package where that is allowed: apt_install PACKAGE ADVICE
apt_install() {
  if [[ $EUID != 0 ]] || ! have apt-get; then fail "$2"; fi
  say "installing $1"
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$1" >&2
}

need_node() {
  local oldest wanted
  oldest=$(sed -n 's/.*"node": ">=\(.*\)".*/\1/p' package.json)
  if ! { have node && at_least "$(node --version)" "v$oldest"; }; then
    have micromamba || fail "install Node.js $oldest or later"
    conda_install "nodejs=$conda_node"
  fi

  wanted=$(cksum <package-lock.json)
  if [[ $(cat node_modules/.installed 2>/dev/null) != "$wanted" ]]; then
    say "installing npm packages"
    # The package's own `prepare` script is the build, which has called this.
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2
    echo "$wanted" >node_modules/.installed
  fi
}

need_rust() {
  local oldest found
  oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  found=$(rustc --version 2>/dev/null | cut -d ' ' -f 2) || found=0

  if at_least "$found" "$oldest" && [[ -d $(rustc --print sysroot)/lib/rustlib/$wasm_target ]]; then
    return
  elif have micromamba; then
    conda_install "rust=$conda_rust" "rust-std-$wasm_target=$conda_rust"
  elif at_least "$found" "$oldest" && have rustup; then
    rustup target add "$wasm_target"
  else
    fail "install Rust $oldest or later with rustup, then run: rustup target add $wasm_target"
  fi
}

# Puts one version of a crate's program on PATH: need_crate CRATE PROGRAM VERSION
need_crate() {
  local crate=$1 program=$2 version=$3
  export PATH="$cache/$crate-$version/bin:$PATH"
  [[ $("$program" --version 2>/dev/null) == *"$version"* ]] && return

  say "building $program $version (once, a few minutes)"
  # These programs run for seconds, and optimising them would take minutes.
  local install=(env CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off
    cargo install "$crate" --version "$version" --bin "$program" --root "$cache/$crate-$version")
  # A registry mirror may lack a version that the program's own lock file pins.
  "${install[@]}" --locked || "${install[@]}"
  hash -r
}

need_worker_build() {
  need_node
  need_rust
  need_crate worker-build worker-build "$(locked_version worker)"
  need_crate wasm-bindgen-cli wasm-bindgen "$(locked_version wasm-bindgen)"
  # Unless told to take them from PATH, worker-build downloads copies of its own.
  export WASM_BINDGEN_BIN=wasm-bindgen WASM_OPT_BIN=wasm-opt ESBUILD_BIN=esbuild
}

need_chromium() {
  local name
  [[ -n ${CHROMIUM:-} ]] && return
  for name in chromium chromium-browser google-chrome; do
    have "$name" && return
  done

  apt_install chromium "install Chromium, or set CHROMIUM to the path of a Chromium or Chrome program"
}

need_firefox() {
  have firefox || have firefox-esr || apt_install firefox-esr "install Firefox"
  if have geckodriver; then
    return
  elif have micromamba; then
    conda_install geckodriver
  else
    need_crate geckodriver geckodriver 0.36.0
  fi
}

need_webkit() {
  have WebKitWebDriver || apt_install webkit2gtk-driver "install WebKitGTK's driver, WebKitWebDriver"
  have Xvfb || apt_install xvfb "install Xvfb"
}

need_wrk() {
  have wrk || apt_install wrk "install wrk, the HTTP load generator"
}

need_k6() {
  have k6 && return
  have micromamba || fail "install k6, the load testing tool"
  conda_install k6
}

# Unpacks a Debian package, and those that it lacks, into the cache. Installing a server's package
# would start it as a system service. need_unpacked PACKAGE PATH_OF_PROGRAM
need_unpacked() {
  local package=$1 path=$2 program=${2##*/} root=$cache/debian/$1 archive
  export PATH="$PATH:$cache/debian/bin"
  have "$program" && return
  have apt-get || fail "install $program and put it on PATH"

  say "unpacking $package into $root"
  [[ $EUID != 0 ]] || apt-get update -qq >&2
  mkdir -p "$root" "$cache/debian/bin"
  apt-get install --simulate --reinstall --no-install-recommends "$package" |
    awk '$1 == "Inst" { print $2 }' | (cd "$root" && xargs apt-get download -qq >&2)
  for archive in "$root"/*.deb; do
    dpkg-deb --extract "$archive" "$root"
    rm "$archive"
  done

  local libraries=usr/lib/$(uname -m)-linux-gnu
  printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
    "$root/$libraries:$root/${libraries#usr/}:$root/usr/lib" "$root/$path" >"$cache/debian/bin/$program"
  chmod +x "$cache/debian/bin/$program"
}

need_haproxy() { need_unpacked haproxy usr/sbin/haproxy; }
need_nginx() { need_unpacked nginx usr/sbin/nginx; }
need_promtool() { need_unpacked prometheus usr/bin/promtool; }

# Unpacks libraries from Debian 13, which packages the JWT libraries that Debian 12 lacks. They hold
# no machine code, so they suit any release. apt checks Debian's signatures, and keeps its lists in a
# folder of its own, so the system's sources do not change. unpack_libraries FOLDER PACKAGE...
unpack_libraries() {
  local folder=$1 keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror work archive
  shift
  [[ -e $keyring ]] || apt_install debian-archive-keyring "install debian-archive-keyring"

  say "unpacking $* from Debian 13"
  [[ $EUID != 0 ]] || apt-get update -qq >&2
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [[ -n $mirror ]] || fail "apt has no Debian mirror; set JOSE4J_CLASSPATH and PHP_AUTOLOAD to copies of your own"
  work=$(mktemp -d)
  mkdir -p "$work/lists/partial" "$folder"
  echo "deb [signed-by=$keyring target=Packages] $mirror trixie main" >"$work/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update >&2
  (cd "$work" && "${apt[@]}" download "$@" >&2)
  for archive in "$work"/*.deb; do dpkg-deb --extract "$archive" "$folder"; done
  rm -r "$work"
}

# Java, with jose4j on CLASSPATH. Set JOSE4J_CLASSPATH to use jars of your own.
need_java() {
  local root=$cache/debian/jose4j jars
  have javac || apt_install default-jdk-headless "install a JDK, version 17 or later"
  jars=$root/usr/share/java
  if [[ -z ${JOSE4J_CLASSPATH:-} && ! -e $root/.installed ]]; then
    have apt-get || fail "set JOSE4J_CLASSPATH to the jars of jose4j and slf4j-api"
    unpack_libraries "$root" libjose4j-java libslf4j-java
    touch "$root/.installed"
  fi
  export CLASSPATH=${JOSE4J_CLASSPATH:-$jars/jose4j.jar:$jars/slf4j-api.jar:$jars/slf4j-nop.jar}
}

# PHP, with firebase/php-jwt. Set PHP_AUTOLOAD to a vendor/autoload.php to use a copy of your own.
need_php() {
  local root=$cache/debian/php-jwt
  have php || apt_install php-cli "install PHP 8.1 or later"
  if [[ -z ${PHP_AUTOLOAD:-} && ! -e $root/autoload.php ]]; then
    have apt-get || fail "run composer install in examples/verifiers, and set PHP_AUTOLOAD"
    # Debian has no package of the library alone, so it is taken from one that includes it.
    unpack_libraries "$root/package" ldap-account-manager
    cp -R "$root"/package/usr/share/ldap-account-manager/lib/3rdParty/composer/firebase/php-jwt/src "$root"
    rm -r "$root/package"
    echo '<?php spl_autoload_register(fn ($class) => require __DIR__ . "/src/" . basename(strtr($class, "\\", "/")) . ".php");' >"$root/autoload.php"
  fi
  export PHP_AUTOLOAD=${PHP_AUTOLOAD:-$root/autoload.php}
}

# Puts a virtual environment on PATH, one for each version of the requirements.
need_python() {
  local venv
  venv=$cache/python-$(cat tests/requirements.txt examples/verifiers/requirements.txt | cksum | cut -d ' ' -f 1)
  if [[ ! -e $venv/.installed ]]; then
    python3 -c 'import ensurepip' 2>/dev/null ||
      apt_install python3-venv "install Python 3.10 or later, with its venv module"
    say "installing Python packages into $venv"
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement tests/requirements.txt >&2
    touch "$venv/.installed"
  fi
  export PATH="$venv/bin:$PATH"
}
