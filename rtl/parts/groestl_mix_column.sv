// MixBytes of one column, or with `aes` MixColumns and AddRoundKey of the lanes in it (see package lanes).
// MixBytes follows Matusiewicz, Schläffer and Thomsen, "Grøstl Implementation Guide".
//
// If the odd rows are zero, MixBytes multiplies the even ones by (2 3 5 5): without the fours, that is MixColumns.
// So AES needs no sums of its own. It switches terms off, which fits in the spare inputs of the LUTs that add them.
// Only a second lane needs a multiplexer, because each row finds its twos in a row of the other lane.
//
// AES's last round does not mix. It switches the pairs off, and that leaves each lane one row too high: the caller
// turns the last key and the ciphertext to match. A sole lane has room in the pairs to stay in its place instead.
module groestl_mix_column #(
    parameter int LANES = 0,  // in this column: 1 in the even rows, or 2
    parameter bit SOLE = 0    // the core has no other lane, and feeds zeros to the odd rows
) (
    input  logic        aes,
    input  logic        bypass,  // AES's last round
    input  logic [63:0] in,
    input  logic [63:0] key,     // must be zero without `aes`, except for a sole lane
    output logic [63:0] out
);
    localparam logic [63:0] AES_ROWS = {4{{8{LANES > 0}}, {8{LANES > 1}}}};

    // Row i takes row i + n.
    function automatic logic [63:0] up(input logic [63:0] column, input int n);
        up = column << 8 * n | column >> 64 - 8 * n;
    endfunction

    wire [63:0] encrypted = aes ? AES_ROWS : 0, bypassed = bypass ? AES_ROWS : 0;
    wire        two_lanes = aes && LANES == 2;
    wire [63:0] used = LANES == 1 && !SOLE ? in & (AES_ROWS | {64{!aes}}) : in;
    wire [63:0] paired = used & ~bypassed;
    wire [63:0] pairs = (SOLE ? paired | up(in, 4) & bypassed : paired) ^ (two_lanes ? 0 : up(paired, 1));

    // The key takes a spare input too: that of the fives, or if it needs `aes` beside it, those of the last sum.
    wire [63:0] early_key = SOLE ? 0 : key & AES_ROWS, late_key = SOLE ? key & encrypted : 0;
    wire [63:0] fives = up(used, 6) ^ pairs ^ up(pairs, 2) ^ up(early_key, 4);

    wire [63:0] fours = (up(pairs, 3) ^ up(pairs, 6)) & ~encrypted;
    wire [63:0] twos = two_lanes ? pairs ^ up(pairs, 2) : up(fives, 7);
    wire [63:0] ones = up(fives, 4);

    for (genvar at = 0; at < 64; at += 32) begin : g_half
        assign out[at+:32] = field::weigh(fours[at+:32], twos[at+:32], ones[at+:32]) ^ late_key[at+:32];
    end
endmodule
