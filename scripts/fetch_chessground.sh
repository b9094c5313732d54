#!/usr/bin/env bash
# Put the version of chessground that package.json names into the board's files, so that users need no Node.
set -euo pipefail
cd "$(dirname "$0")/.."
npm install --no-package-lock --silent
from=node_modules/@lichess-org/chessground
cp "$from"/{LICENSE,dist/chessground.min.js,assets/*.css} tools/web/static/vendor/
