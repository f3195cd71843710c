#!/bin/sh
# Runs the command that this file was called as, from the checkout, in .venv if there is one.
root=$(dirname "$(realpath "$0")")/..
PATH=$root/.venv/bin:$PATH PYTHONPATH=$root exec python3 -P -m mtpipe "${0##*/}" "$@"
