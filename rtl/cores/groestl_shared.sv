// The Grøstl cores of Järvinen, "Sharing Resources Between AES and the SHA-3 Second Round Candidates Fugue and Grøstl".
// One round does all the work, in passes of ten clocks: P and then Q for a block, or AES in the state's lanes.
// A key schedule borrows four S-boxes of the first free lane.
module groestl_shared #(
    parameter bit TWEAK = 0,         // 0 for Grøstl-0, as in the paper
    parameter int LANES = 0,         // AES blocks at a time: 0, 1 or 4, or with a key schedule 1 or 3
    parameter bit KEY_SCHEDULE = 0,
    localparam int DIGEST_BITS = 256,
    localparam int BLOCK_BITS = 512,
    localparam int AES_BITS = LANES > 0 ? 128 * LANES : 128
) (
    `include "ports.svh"
);
    localparam bit SOLE = LANES == 1;  // see groestl_mix_column
    localparam int BORROWED = KEY_SCHEDULE ? AES_BITS : 0;  // where the key schedule's S-boxes lie

    logic [511:0] h, state, substituted, round_out;
    logic [3:0] round;
    logic first, q, closing, encrypting;  // the pass: Q, the output transformation, AES, or else P
    logic last_block, digest_valid;

    wire idle = first && !q && !closing;
    wire free = idle && !digest_valid && (!out_encrypted || out_ready);  // the state holds the ciphertext
    wire start = free && in_valid;
    wire loading = LANES > 0 && idle && in_encrypt;
    wire aes = LANES > 0 && (loading || encrypting);
    wire done = round == 9;
    assign in_ready = first && q || free && aes;

    always_ff @(posedge clk)
        if (rst) begin
            {round, q, closing, encrypting, out_encrypted} <= 0;
            first <= 1;
        end else if (done) begin
            {round, first, encrypting} <= {4'd0, 2'b10};
            q <= !q && !closing && !aes;
            closing <= q && last_block;
            out_encrypted <= aes;
        end else begin
            if (start || !idle) {round, first, encrypting} <= {round + 4'd1, 1'b0, aes};
            if (start) last_block <= in_last;
            if (out_ready) out_encrypted <= 0;
        end

    wire [511:0] hashing_blocks = lanes::unfold(!first ? state : q ? in_block : closing ? h : h ^ in_block);
    wire [511:0] substituted_blocks = lanes::unfold(substituted);
    logic [511:0] in_blocks;
    logic [127:0] old_key, key;

    always_comb begin
        in_blocks = hashing_blocks;
        if (loading) in_blocks[AES_BITS-1:0] = in_plain ^ {AES_BITS / 128{in_key}};
        if (aes && KEY_SCHEDULE) in_blocks[BORROWED+:32] = old_key[31:0];
        if (aes && SOLE) in_blocks[511:384] = {16{8'h52}};  // S(52) = 0, and lane 3 shifts into lane 0's columns
    end

    if (KEY_SCHEDULE) begin : g_key_schedule
        logic [127:0] held;
        assign old_key = first ? in_key : held;
        aes_key_step step (.round, .key(old_key), .substituted(substituted_blocks[BORROWED+:32]), .next(key));
        always_ff @(posedge clk) held <= key;
    end else begin : g_key_table
        assign {old_key, key} = {128'b0, round_key};
    end
    assign round_key_index = LANES > 0 && !KEY_SCHEDULE ? round + 1 : 0;

    // Unless there is only one lane, the last round leaves the lanes one row too high.
    wire [511:0] key_blocks = SOLE ? {4{key}} : !aes ? 0 : done ? lanes::up({4{key}}, 1) : {4{key}};
    wire [511:0] cipher_blocks = SOLE ? lanes::unfold(state) : lanes::up(lanes::unfold(state), 3);

    groestl_round #(.TWEAK(TWEAK), .LANES(LANES)) shared (
        .q, .aes, .bypass(done && encrypting), .round,
        .in(lanes::fold(in_blocks)), .key(lanes::fold(key_blocks)), .substituted, .out(round_out)
    );
    always_ff @(posedge clk) if (!out_encrypted || out_ready) state <= round_out;

    groestl_chain chain (
        .clk, .rst, .start(start && !aes), .digest_bits(in_digest_bits), .h,
        .add(done && !aes), .seal(closing), .addend(round_out),
        .digest_valid, .digest_ready(out_ready)
    );
    assign out_valid = digest_valid || out_encrypted;
    assign out_digest = h[DIGEST_BITS-1:0];
    assign out_cipher = LANES > 0 ? cipher_blocks[AES_BITS-1:0] : 0;

    wire unused = &{in_hash, in_plain, in_key, round_key, old_key, cipher_blocks, substituted_blocks};
endmodule
