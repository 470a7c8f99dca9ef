#!/bin/bash
# One run on every GPU of four nodes, with a rank for each node. Requeued, it goes on from its checkpoint.
#   sbatch mpi.sh INPUT PHOTONS
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --requeue
set -eu

# The time limit leaves ten minutes to save, since mpirun kills its ranks a second after passing on a signal.
launch=(mpirun -n "$SLURM_NTASKS" --bind-to none mcsim)
if [ -e whole.h5 ]; then
    exec "${launch[@]}" resume whole.h5 --time-limit 13800
fi
exec "${launch[@]}" -f "$1" -n "$2" -s whole -F h5 --time-limit 13800
