#!/bin/bash
# One shard of a job. Pass the number of shards yourself: SLURM's count changes when a task is
# submitted again.
#   SHARDS=20 sbatch --array=0-19 --time=2:00:00 --mem=2G array.sbatch JOB.ini --out FILE.h5
#SBATCH --job-name=ddsweep
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60

# A script that is submitted from inside a step inherits its count of processes.
unset SLURM_STEP_NUM_TASKS PMI_SIZE

# With exec, ddsweep gets the warning signal, saves its work and requeues this task.
exec "${DDSWEEP:-ddsweep}" run "$@" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:?}" --requeue
