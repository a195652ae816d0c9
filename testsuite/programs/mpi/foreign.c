/*
 * An MPI with an ABI of its own, or with -DSTUB a serial stand-in for one. With -DPROGRAM, a
 * program that uses it. With -DLATER, a library for any MPI whose handles fit a long.
 */
int MPI_Init(void *argc, void *argv);
int MPI_Barrier(long communicator);

#if defined(PROGRAM)
int main(void)
{
    return MPI_Init(0, 0) || MPI_Barrier(-7) != 7;
}
#elif defined(LATER)
int meet(long communicator)
{
    return MPI_Barrier(communicator) != 0;
}
#else
int MPI_Init(void *argc, void *argv)
{
    return argc || argv;
}

int MPI_Barrier(long communicator)
{
    return (int)-communicator;
}

#ifndef STUB
int PMPI_Init(void *argc, void *argv) __attribute__((alias("MPI_Init")));
#endif
#endif
