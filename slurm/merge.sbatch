#!/bin/bash
# Folds in what killed shards left as parts. It needs afterany: afterok would wait for ever.
#   sbatch --dependency=afterany:ARRAY_ID merge.sbatch FILE.h5
#SBATCH --job-name=ddsweep-merge
#SBATCH --open-mode=append

"${DDTOOL:-ddtool}" merge "$1" && exec "${DDTOOL:-ddtool}" status "$1"
