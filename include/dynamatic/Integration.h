// Lets kernel files that were written for Dynamatic compile unchanged.
// Handloom records every call of the kernel by itself, so the macro is only a call.
#ifndef HANDLOOM_DYNAMATIC_INTEGRATION_H
#define HANDLOOM_DYNAMATIC_INTEGRATION_H

#define CALL_KERNEL(kernel, ...) kernel(__VA_ARGS__)

#endif
