#!/usr/bin/env bash
# Trains on all of this machine's devices, then scores the best model. Run it again to resume.
#   launch/local.sh configs/gum.py runs/gum [--config.train.epochs=3 ...]
set -euo pipefail
config=${1:?give a config} workdir=${2:?give a workdir}
shift 2
python -m segjax.main --config="$config" --workdir="$workdir" "$@"
python -m segjax.main --config="$config" --workdir="$workdir" --mode=eval "$@"
