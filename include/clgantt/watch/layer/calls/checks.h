/* CHECK makes a call's outermost wrapper, which notes an error that the program is about to get. */
#ifndef CLGANTT_WATCH_CHECKS_H
#define CLGANTT_WATCH_CHECKS_H

#include "clgantt/watch/layer/calls/calls.h"

/*
 * A call clX may have three hooks, which are macros. BEFORE_clX runs before it, WORKED_clX after it
 * has succeeded, and FAILED_clX in place of failures_add_call. Each begins with a comma, so that
 * HOOK picks it if it is defined, and the default if it is not.
 */
#define SECOND_OF(first, second, ...) (second)
#define HOOK(...) SECOND_OF(__VA_ARGS__, )

/*
 * A call that returns an object puts its error where its parameter `status` points, which may be
 * NULL. In a call without that parameter, `status` names this function instead, so that the same
 * macro compiles for both. The function is never defined.
 */
void status(void);

#define STATUS_PARAMETER _Generic(status, cl_int * : &status, default : (cl_int **)NULL)

static inline cl_int *ask_for_status(cl_int **parameter, cl_int *own)
{
	if (!parameter)
		return own;
	return *parameter ? *parameter : (*parameter = own);
}

#define CHECK(type, call, parameters, arguments, ...)                                              \
	type check_##call parameters                                                               \
	{                                                                                          \
		bool is_sample = cost_begin_call();                                                \
		cl_int own_status = CL_SUCCESS;                                                    \
		const cl_int *given_status = ask_for_status(STATUS_PARAMETER, &own_status);        \
                                                                                                   \
		HOOK(BEFORE_##call, (void)0);                                                      \
                                                                                                   \
		type result = watch_##call arguments;                                              \
		cl_int error = _Generic(result, cl_int : result, default : *given_status);         \
                                                                                                   \
		if (error == CL_SUCCESS) {                                                         \
			HOOK(WORKED_##call, (void)0);                                              \
		} else {                                                                           \
			struct failed_call failed = {#call, error, FIRST_ARGUMENT(arguments)};     \
                                                                                                   \
			HOOK(FAILED_##call, failures_add_call(&failed));                           \
		}                                                                                  \
		if (is_sample)                                                                     \
			cost_end_sample();                                                         \
		return result;                                                                     \
	}

#endif
