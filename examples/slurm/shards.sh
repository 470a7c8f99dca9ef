#!/bin/bash
# One run as a job array, which may be pre-empted and requeued at any moment. The input needs a fixed seed.
#   sbatch shards.sh INPUT PHOTONS
# When all have ended:
#   mcsim merge part*.h5 -s whole
#SBATCH --array=1-8
#SBATCH --gpus=1
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:TERM@60
set -eu

name="part$SLURM_ARRAY_TASK_ID"
# With exec, Slurm's signal reaches mcsim, which then saves what it has.
if [ -e "$name.h5" ]; then
    exec mcsim resume "$name.h5"
fi
exec mcsim -f "$1" -n "$2" -s "$name" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
