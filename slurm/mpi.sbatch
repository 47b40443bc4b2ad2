#!/bin/bash
# One MPI job, on any number of nodes:
#   sbatch --ntasks=64 --time=2:00:00 --mem-per-cpu=2G mpi.sbatch JOB.ini --out FILE.h5
#SBATCH --job-name=ddsweep
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60

# With exec, mpirun gets the warning signal and passes it on. ddsweep then saves its work and
# requeues the job. Unbound, each rank's threads can use all the CPUs of its task.
exec mpirun --bind-to none "${DDSWEEP:-ddsweep}" run "$@" --requeue
