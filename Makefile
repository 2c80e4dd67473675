# Every target installs what it is missing (see scripts/lib/tools.sh). Settings such as PORT reach
# the scripts through the environment, so secrets never appear on their command lines.

WITH := exec scripts/with.sh
FUZZ := --manifest-path tests/fuzz/Cargo.toml

# The variables of `make rehearse`. One that is set becomes a flag, as CHECK_OUT becomes --check-out.
REHEARSAL := POOL DEMAND VISITORS ARRIVAL WITHIN LEAVE PATIENCE STAY CHECK_OUT CAPACITY PAGE_EVERY \
	ASSETS PAGE_LOADS MONTHLY_PAGES STORED_GB DATA_CENTRES UNTIL SEED PLOT
flag = $${$1:+--$(shell echo $1 | tr A-Z_ a-z-)="$$$1"}

.PHONY: help dev serve build keys bench check test test-shops fuzz lint fmt rehearse

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

dev: build ## Run the Worker in front of a demo shop [PORT=8787 STATE=.state/dev]
	@$(WITH) node -- node scripts/dev.js

serve: build ## Run the Worker alone [PORT=8787 STATE=.state/serve] ORIGIN=... ADMIN_TOKEN=...
	@$(WITH) node -- node scripts/serve.js

build: ## Build build/index.js
	@scripts/build.sh

keys: ## Make production secrets, or rotate the signing key [STEP=promote|retire]
	@$(WITH) node -- node cli/anteroom.js keys $${STEP:+"$$STEP"}

bench: build ## Run the benchmarks [ONLY=cold,cpu,limits PAIRS=15 COMPARE=../other PROFILE=1]
	@$(WITH) node wrk k6 -- node scripts/bench/index.js

rehearse: ## Play a simulated crowd against an event or a pool [SETTINGS=examples/event.json VISITORS=100000]
	@scripts/build-rehearse.sh
	@$(WITH) node -- node cli/anteroom.js rehearse $(foreach name,$(REHEARSAL),$(call flag,$(name))) \
		-- "$${SETTINGS:-examples/event.json}"

check: lint ## Run the lints and the native tests, which need no Wasm build
	@$(WITH) rust -- cargo test --all-features

test: check build ## Run those, and the tests on workerd and in browsers
	@$(WITH) node -- wrangler deploy --dry-run
	@$(WITH) node chromium firefox webkit python php java haproxy nginx promtool k6 -- \
		node --test --test-concurrency=2 --test-timeout=240000 \
		'tests/e2e/**/*.test.js' 'tests/browser/**/*.test.js'

test-shops: build ## Build real Next.js, React Router and other shops, and buy from them in Chromium
	@SHOPS=$$(mktemp -d) && export SHOPS && trap 'rm -rf "$$SHOPS"' EXIT && \
		scripts/with.sh node -- node tests/shops/build.js && \
		scripts/with.sh node chromium -- \
		node --test --test-concurrency=1 --test-timeout=600000 'tests/shops/*.test.js'

fuzz: ## Fuzz each parser [FUZZ_SECONDS=10]
	@scripts/fuzz.sh

lint: ## Check formatting, lints, types and the links in doc comments
	@$(WITH) rust -- cargo fmt --all --check
	@$(WITH) rust -- cargo fmt $(FUZZ) --check
	@$(WITH) rust -- cargo clippy --all-targets --all-features -- -D warnings
	@$(WITH) rust -- cargo clippy --workspace --lib --features rehearse --target wasm32-unknown-unknown -- -D warnings
	@$(WITH) rust -- cargo clippy $(FUZZ) --no-default-features -- -D warnings
	@$(WITH) rust -- env RUSTDOCFLAGS=--deny=warnings cargo doc --quiet --lib --no-deps --document-private-items --all-features
	@$(WITH) node -- prettier --log-level warn --check '**/*.{js,jsx}'
	@$(WITH) node -- eslint --config scripts/config/eslint.config.js --max-warnings 0
	@$(WITH) node -- tsc --project scripts/config/tsconfig.browser.json
	@$(WITH) node -- tsc --project scripts/config/tsconfig.node.json
	@$(WITH) node -- node scripts/types.js --check

fmt: ## Format the code, and write the files that are generated from it
	@$(WITH) rust -- cargo fmt --all
	@$(WITH) rust -- cargo fmt $(FUZZ)
	@$(WITH) node -- prettier --log-level warn --write '**/*.{js,jsx}'
	@$(WITH) node -- node scripts/types.js
	@$(WITH) rust -- env UPDATE_GOLDEN=1 cargo test --quiet --all-features --test reference
