#!/bin/sh
# Runs one shard of a campaign in each task of a Slurm job array, numbered from 1:
#
#   sbatch --array=1-8 benches/job-array.sbatch standard-2 results [--solver NAME=COMMAND ...]
#   fogcut report results
#
# To finish after a pre-emption or a time-out, submit it again. For only some of the shards, give their
# number too: SHARDS=8 sbatch --array=3,7 ...
#SBATCH --job-name=fogcut
#SBATCH --cpus-per-task=1
#SBATCH --output=fogcut-%A-%a.log
set -eu
suite=$1
output=$2
shift 2
exec "${FOGCUT:-fogcut}" bench "$suite" --output "$output" \
    --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" "$@"
