/* The order that the viewer asks the layer to add to a program's own. */
#ifndef CLGANTT_WATCH_ORDER_REQUEST_H
#define CLGANTT_WATCH_ORDER_REQUEST_H

/* The requests with which a process starts, as a number. Later ones come by shared memory. */
#define ORDER_VARIABLE "CLGANTT_WATCH_ORDER"

enum order_request {
	ORDER_SAMPLES = 1,      /* a few launches of each kernel run alone */
	ORDER_ONE_AT_A_TIME = 2 /* all commands do */
};

#endif
