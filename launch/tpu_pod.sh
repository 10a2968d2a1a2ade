#!/usr/bin/env bash
# Trains on every host of a Cloud TPU pod. Each needs segjax with the `tpu` extra, and the workdir
# on a mounted file system that they share.
#   launch/tpu_pod.sh my-pod us-central2-b configs/gum.py /mnt/shared/runs/gum
set -euo pipefail
pod=${1:?give the pod} zone=${2:?give its zone} config=${3:?give a config} workdir=${4:?give a workdir}
shift 4
command=$(printf '%q ' python -m segjax.main --distributed --config="$config" --workdir="$workdir" "$@")
gcloud compute tpus tpu-vm ssh "$pod" --zone="$zone" --worker=all --command="$command"
