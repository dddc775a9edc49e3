// The names of the entry points' arguments.
//
// Needs     nothing
// Provides  chain, blocks, count, last, known, p_state, q_state

#ifndef LAYOUT_ARGUMENTS_INC
#define LAYOUT_ARGUMENTS_INC

chain           .req x0                 // h
blocks          .req x1
count           .req x2
last            .req x3
known           .req x3
p_state         .req x0
q_state         .req x1

#endif
