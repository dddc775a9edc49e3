// The core of Guo and Heys, "A Pipelined Implementation of the Grøstl Hash Algorithm and the Advanced Encryption
// Standard". One round is cut in three stages, which P, Q and four AES blocks (E) share: 32 clocks for all of them.
//
//     clock                              0   1   2   3   4   5  ..  28  29  30  31  0
//     load                               E   P   Q                                  E
//     A: add the constant or the key         E0  P0  Q0  E1  P1     E9  P9  Q9
//     B: SubBytes, shift                         E0  P0  Q0  E1     Q8  E9  P9  Q9
//     C: mix                                         E0  P0  Q0     P8  Q8  E9  P9  Q9
module groestl_pipelined #(
    parameter bit TWEAK = 1,       // 0 for Grøstl-0
    parameter bit SPLIT_SBOX = 1,  // the register between A and B is inside the S-box, not in front of it
    localparam int DIGEST_BITS = 256,
    localparam int BLOCK_BITS = 512,
    localparam int AES_BITS = 512
) (
    `include "ports.svh"
);
    logic [511:0] h, stage_a, constant, substituted, shifted, stage_c, mixed;
    logic [3:0] round, round_in_a;          // round: the clock divided by 3
    logic load_e, load_p, load_q;           // clocks 0, 1 and 2
    logic e_in_a, e_in_b, e_in_c;           // where E is; P and Q follow it
    logic e_ends, p_ends, add_q;            // clocks 30, 31, and 0 after a block
    logic encrypting, hashing, last_block, closing, digest_valid;  // closing: in the output transformation

    wire p_in_a = e_in_b, q_in_a = e_in_c, q_in_b = e_in_a;
    wire start = load_e && !out_valid && (closing || in_valid);
    assign in_ready = load_q && !closing;

    always_ff @(posedge clk)
        if (rst) begin
            {round, load_p, load_q, e_in_a, e_in_b, e_in_c, e_ends, p_ends, add_q, closing, out_encrypted} <= 0;
            load_e <= 1;
        end else begin
            {load_e, load_p, load_q} <= {p_ends || load_e && !start, start, load_p};
            {e_in_a, e_in_b, e_in_c} <= {start || e_in_c, e_in_a && !p_ends, e_in_b};
            {e_ends, p_ends, add_q} <= {e_in_b && round == 9, e_ends, p_ends && hashing};
            if (e_in_b) round <= round + 1;
            if (p_ends) {round, closing} <= {4'd0, hashing && last_block};
            out_encrypted <= e_ends && encrypting || out_encrypted && !out_ready;
        end

    always_ff @(posedge clk) begin
        if (load_p) {encrypting, hashing, last_block} <= closing ? 0 : {in_encrypt, in_hash, in_last};
        round_in_a <= round;
    end

    always_ff @(posedge clk)
        if (load_e) stage_a <= lanes::fold(in_plain);
        else if (load_p) stage_a <= closing ? h : h ^ in_block;
        else stage_a <= load_q ? in_block : mixed;

    // The round constants and the round keys share one layer of XORs.
    groestl_constant #(.TWEAK(TWEAK)) constants (.p(p_in_a), .q(q_in_a), .round(round_in_a), .constant);
    wire [511:0] addend = e_in_a ? lanes::fold({4{round_key}}) : constant;
    assign round_key_index = round;

    sub_bytes #(.REGISTER(SPLIT_SBOX ? 2 : 1)) boxes (.clk, .in(stage_a ^ addend), .out(substituted));
    groestl_shift #(.TWEAK(TWEAK), .LANES(4)) shift (
        .q(q_in_b), .aes(e_in_b), .in(substituted), .out(shifted)
    );
    always_ff @(posedge clk) stage_c <= shifted;

    // The last round leaves the lanes one row too high (see groestl_mix_column).
    groestl_mix #(.LANES(4)) mix (.aes(e_in_c), .bypass(e_ends), .in(stage_c), .key('0), .out(mixed));
    always_ff @(posedge clk) if (e_ends) out_cipher <= lanes::up(lanes::unfold(mixed), 3) ^ {4{round_key}};

    groestl_chain chain (
        .clk, .rst, .start(load_p && in_hash), .digest_bits(in_digest_bits), .h,
        .add(p_ends && (hashing || closing) || add_q), .seal(p_ends && closing), .addend(mixed),
        .digest_valid, .digest_ready(out_ready)
    );
    assign out_valid = digest_valid || out_encrypted;
    assign out_digest = h[DIGEST_BITS-1:0];

    wire unused = &in_key;  // round key 0
endmodule
