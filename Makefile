# Every target installs what it is missing (see scripts/lib/tools.sh). Settings such as PORT reach
# the scripts through the environment, so secrets never appear on their command lines.

WITH := exec scripts/with.sh

.PHONY: help dev serve build keys test lint fmt

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-6s %s\n", $$1, $$2 }' Makefile

dev: build ## Run the Worker in front of a demo shop [PORT=8787 STATE=.state/dev]
	@$(WITH) node -- node scripts/dev.js

serve: build ## Run the Worker alone [PORT=8787 STATE=.state/serve] ORIGIN=... ADMIN_TOKEN=...
	@$(WITH) node -- node scripts/serve.js

build: ## Build build/index.js
	@scripts/build.sh

keys: ## Make production secrets, or rotate the signing key [STEP=promote|retire]
	@$(WITH) node -- node scripts/keys.js

test: lint build ## Run every check and test
	@$(WITH) rust -- cargo test
	@$(WITH) node -- wrangler deploy --dry-run
	@$(WITH) node chromium -- node --test --test-concurrency=2 --test-timeout=240000 \
		'tests/e2e/**/*.test.js' 'tests/browser/**/*.test.js'

lint: ## Check formatting, lints and types
	@$(WITH) rust -- cargo fmt --check
	@$(WITH) rust -- cargo clippy --all-targets -- -D warnings
	@$(WITH) rust -- cargo clippy --lib --target wasm32-unknown-unknown -- -D warnings
	@$(WITH) node -- prettier --log-level warn --check '**/*.js'
	@$(WITH) node -- eslint --config scripts/config/eslint.config.js --max-warnings 0
	@$(WITH) node -- tsc --project scripts/config/tsconfig.browser.json
	@$(WITH) node -- tsc --project scripts/config/tsconfig.node.json

fmt: ## Format the Rust and the JavaScript
	@$(WITH) rust -- cargo fmt
	@$(WITH) node -- prettier --log-level warn --write '**/*.js'
