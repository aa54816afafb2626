// OpenMP's queries. They have no bodies, so a verdict that reaches one is unknown.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif
int omp_get_dynamic(void);
int omp_get_level(void);
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_thread_limit(void);
int omp_get_thread_num(void);
double omp_get_wtime(void);
int omp_in_parallel(void);
void omp_set_dynamic(int);
void omp_set_nested(int);
void omp_set_num_threads(int);
#ifdef __cplusplus
}
#endif
