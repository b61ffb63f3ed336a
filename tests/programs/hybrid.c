/* Usage: mpirun -n P hybrid STEPS. Each thread prints the processors that it may use. */
#define _GNU_SOURCE
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "work.h"

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int rank, ranks, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
        cpu_set_t mask;
        sched_getaffinity(0, sizeof mask, &mask);
        int first = 0;
        while (!CPU_ISSET(first, &mask)) first++;
        printf("%d x %d: %d from %d\n", ranks, omp_get_num_threads(), CPU_COUNT(&mask), first);
        sum += work(atof(argv[1]) / ranks / omp_get_num_threads());
    }
    MPI_Finalize();
    return sum < 0;
}
