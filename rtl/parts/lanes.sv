// Four AES states, the lanes, interleaved in a Grøstl state. Each square of 2 x 2 bytes holds one byte of each lane:
//
//     0 1
//     2 3
//
// In the even rows, P's ShiftBytes is then ShiftRows, and MixBytes differs from MixColumns in few terms.
// Outside the state the lanes lie side by side, lane 0 in the lowest 128 bits.
package lanes;
    // Where the state holds byte k of the lanes, counted from the lowest: the terms are its column, its row, and the
    // lane's column and row in the square.
    function automatic int place(input int k);
        place = 128 * (k / 4 % 4) + 16 * (k % 4) + 64 * (1 - k / 16 % 2) + 8 * (1 - k / 32);
    endfunction

    function automatic logic [511:0] fold(input logic [511:0] blocks);
        for (int k = 0; k < 64; k++) fold[place(k)+:8] = blocks[8*k+:8];
    endfunction

    function automatic logic [511:0] unfold(input logic [511:0] state);
        for (int k = 0; k < 64; k++) unfold[8*k+:8] = state[place(k)+:8];
    endfunction

    // Row i of every lane takes row i + n.
    function automatic logic [511:0] up(input logic [511:0] blocks, input int n);
        for (int j = 0; j < 16; j++) up[32*j+:32] = field::up(blocks[32*j+:32], n);
    endfunction
endpackage
