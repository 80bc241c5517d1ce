/* CHECK makes a call's outermost wrapper, which notes an error that the program is about to get. */
#ifndef CLGANTT_WATCH_CHECKS_H
#define CLGANTT_WATCH_CHECKS_H

#include "clgantt/watch/layer/calls/calls.h"

/*
 * A call may have hooks: BEFORE_ it, after it has WORKED_, and where it FAILED_, in place of simply
 * adding the failure. Each begins with a comma, by which HOOK tells that it is defined.
 */
#define SECOND_OF(first, second, ...) (second)
#define HOOK(...) SECOND_OF(__VA_ARGS__, )

/*
 * A call that returns an object puts its error where its parameter `status` points, and that may be
 * NULL. In all other calls the name means this function, which does not exist.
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
			return result;                                                             \
		}                                                                                  \
                                                                                                   \
		struct failed_call failed = {#call, error, FIRST_ARGUMENT(arguments)};             \
                                                                                                   \
		HOOK(FAILED_##call, failures_add_call(&failed));                                   \
		return result;                                                                     \
	}

#endif
