// The parallel architecture of Rogawski and Gaj, "Groestl Tweaks and their Effect on FPGA Results".
// P and Q each have a round of their own, so a block takes one clock for each round: 10, or 14 at 512 bits.
module groestl_parallel #(
    parameter int DIGEST_BITS = 256,  // the largest: 256 or 512
    parameter bit TWEAK = 1,          // 0 for Grøstl-0
    localparam int BLOCK_BITS = 2 * DIGEST_BITS,
    localparam int AES_BITS = 128
) (
    `include "ports.svh"
);
    localparam logic [3:0] LAST_ROUND = DIGEST_BITS == 256 ? 9 : 13;

    logic [BLOCK_BITS-1:0] h, p_state, q_state, p_next, q_next, unused_p, unused_q;
    logic [3:0] round;
    logic first, last_block, closing;  // closing: in the output transformation

    wire done = round == LAST_ROUND;
    wire start = in_valid && in_ready;
    assign in_ready = first && !closing && !out_valid;

    always_ff @(posedge clk)
        if (rst) begin
            {round, first, last_block, closing} <= {4'd0, 3'b100};
        end else if (done) begin
            {round, first, last_block, closing} <= {4'd0, 2'b10, last_block};
        end else if (start || !first || closing) begin
            round <= round + 1;
            first <= 0;
            if (start) last_block <= in_last;
        end

    groestl_round #(.WIDTH(BLOCK_BITS), .TWEAK(TWEAK)) p_round (
        .q(1'b0), .aes(1'b0), .bypass(1'b0), .key('0), .round,
        .in(!first ? p_state : closing ? h : h ^ in_block), .substituted(unused_p), .out(p_next)
    );
    groestl_round #(.WIDTH(BLOCK_BITS), .TWEAK(TWEAK)) q_round (
        .q(1'b1), .aes(1'b0), .bypass(1'b0), .key('0), .round,
        .in(first ? in_block : q_state), .substituted(unused_q), .out(q_next)
    );
    always_ff @(posedge clk) {p_state, q_state} <= {p_next, q_next};

    groestl_chain #(.WIDTH(BLOCK_BITS)) chain (
        .clk, .rst, .start, .digest_bits(in_digest_bits), .h,
        .add(done), .seal(closing), .addend(closing ? p_next : p_next ^ q_next),
        .digest_valid(out_valid), .digest_ready(out_ready)
    );
    assign out_digest = h[DIGEST_BITS-1:0];

    wire unused = &{in_hash, in_encrypt, in_plain, in_key, round_key};
    assign {round_key_index, out_encrypted, out_cipher} = 0;
endmodule
