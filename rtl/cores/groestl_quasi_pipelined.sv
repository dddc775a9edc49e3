// The quasi-pipelined architecture of Rogawski and Gaj, "Groestl Tweaks and their Effect on FPGA Results".
// One round is cut in two stages, in which P and Q take turns: 21 clocks for a block, or 29 at 512 bits.
//
//     clock                         0   1   2   3   4  ..  19  20  0
//     load                          Q   P                          Q
//     AddRoundConstant, SubBytes        Q0  P0  Q1  P1     Q9  P9
//     ShiftBytes, MixBytes                  Q0  P0  Q1     P8  Q9  P9
//
// Q goes first because it does not need the chaining value, which is complete only after the next clock 0.
module groestl_quasi_pipelined #(
    parameter int DIGEST_BITS = 256,  // the largest: 256 or 512
    parameter bit TWEAK = 1,          // 0 for Grøstl-0
    localparam int BLOCK_BITS = 2 * DIGEST_BITS,
    localparam int AES_BITS = 128
) (
    `include "ports.svh"
);
    localparam logic [3:0] LAST_ROUND = DIGEST_BITS == 256 ? 9 : 13;

    logic [BLOCK_BITS-1:0] h, state, constant, substituted, halfway, shifted, mixed;
    logic [3:0] round;
    logic p, q;                     // who is in the first stage; neither in clock 0
    logic load_q, load_p, add_p;    // clock 0, clock 1, and clock 0 after a block
    logic last_block, closing, seal;  // closing: in the output transformation

    wire done = p && round == LAST_ROUND;
    wire start = load_q && !closing && in_valid && !seal && !out_valid;
    wire launch = start || load_q && closing;
    assign in_ready = load_p && !closing;

    always_ff @(posedge clk)
        if (rst) begin
            {round, p, q, load_p, add_p, last_block, closing, seal} <= 0;
            load_q <= 1;
        end else begin
            load_q <= done || load_q && !launch;
            load_p <= launch;
            q <= launch || p && !done;
            p <= q;
            if (p) round <= done ? 0 : round + 1;
            add_p <= done;
            seal <= done && closing;
            if (load_p) last_block <= in_last && !closing;
            if (done) closing <= last_block;
        end

    always_ff @(posedge clk) state <= load_q ? in_block : !load_p ? mixed : closing ? h : h ^ in_block;

    groestl_constant #(.WIDTH(BLOCK_BITS), .TWEAK(TWEAK)) constants (.p, .q, .round, .constant);
    sub_bytes #(.WIDTH(BLOCK_BITS)) boxes (.clk, .in(state ^ constant), .out(substituted));
    always_ff @(posedge clk) halfway <= substituted;

    groestl_shift #(.WIDTH(BLOCK_BITS), .TWEAK(TWEAK)) shift (.q(p), .aes(1'b0), .in(halfway), .out(shifted));
    groestl_mix #(.WIDTH(BLOCK_BITS)) mix (.aes(1'b0), .bypass(1'b0), .key('0), .in(shifted), .out(mixed));

    groestl_chain #(.WIDTH(BLOCK_BITS)) chain (
        .clk, .rst, .start, .digest_bits(in_digest_bits), .h,
        .add(add_p || done && !closing), .seal, .addend(mixed),
        .digest_valid(out_valid), .digest_ready(out_ready)
    );
    assign out_digest = h[DIGEST_BITS-1:0];

    wire unused = &{in_hash, in_encrypt, in_plain, in_key, round_key};
    assign {round_key_index, out_encrypted, out_cipher} = 0;
endmodule
