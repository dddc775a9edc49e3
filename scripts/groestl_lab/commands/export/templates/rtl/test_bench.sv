// Hashes the messages of vectors.svh. A core with AES also encrypts before each message's last block.
// Both handshakes stall at random. With +waveform it writes waveform.vcd.
module test_bench;
    localparam int DIGEST_BITS = @BITS@, BLOCK_BITS = @BLOCK_BITS@, LANES = @LANES@;
    localparam int AES_BITS = LANES > 0 ? 128 * LANES : 128;

    // The ECB example of NIST's SP 800-38A.
    localparam logic [127:0] KEY = 128'h2b7e151628aed2a6abf7158809cf4f3c;
    localparam logic [511:0] PLAIN = {
        128'h6bc1bee22e409f96e93d7e117393172a, 128'hae2d8a571e03ac9c9eb76fac45af8e51,
        128'h30c81c46a35ce411e5fbc1191a0a52ef, 128'hf69f2445df4f9b17ad2b417be66c3710
    };
    localparam logic [511:0] CIPHER = {
        128'h3ad77bb40d7a3660a89ecaf32466ef97, 128'hf5d3d58503b9699de785895a96fdbaaf,
        128'h43b1cd7f598ece23881b00e3ed030688, 128'h7b0c785e27e8ad3f8223207104725dd4
    };

    logic [BLOCK_BITS-1:0] blocks[$];
    int ends[$];  // how many blocks there are up to each message's end
    logic [DIGEST_BITS-1:0] digests[$];
    logic [127:0] round_keys[16];

    logic clk = 0, rst = 1, in_valid = 0, in_hash = 0, in_last = 0, in_encrypt = 0, out_ready = 0;
    logic in_ready, out_valid, out_encrypted;
    logic [BLOCK_BITS-1:0] in_block = 0;
    logic [3:0] round_key_index;
    logic [DIGEST_BITS-1:0] out_digest;
    logic [AES_BITS-1:0] out_cipher;
    wire [9:0] in_digest_bits = 10'(DIGEST_BITS);
    wire [AES_BITS-1:0] in_plain = PLAIN[511-:AES_BITS];
    wire [127:0] in_key = KEY, round_key = round_keys[round_key_index];

    @MODULE@ core (.*);

    initial begin
        logic [31:0] constant = 32'h0100_0000, last;
        `include "vectors.svh"

        round_keys[0] = KEY;
        for (int i = 0; i < 10; i++) begin
            for (int at = 0; at < 32; at += 8) last[at+:8] = field::sbox_back(field::sbox_front(round_keys[i][at+:8]));
            round_keys[i+1] = {4{field::up(last, 1) ^ constant}};
            for (int at = 0; at < 128; at += 32) round_keys[i+1] ^= round_keys[i] >> at;
            constant = field::twice(constant);
        end

        if ($test$plusargs("waveform")) begin
            $dumpfile("waveform.vcd");
            $dumpvars;
        end
        repeat (200000) #1 clk = !clk;
        $fatal(1, "FAILED: the core does not answer");
    end

    int sent = 0, message = 0, answered = 0, ciphertexts = 0;
    wire at_end = message < ends.size() && sent + 1 == ends[message];
    wire encrypt = LANES > 0 && at_end && !in_encrypt;

    always @(posedge clk) begin
        rst <= 0;
        if (in_valid) begin
            in_valid <= !in_ready;
        end else if (sent < blocks.size() && $urandom % 4 != 0) begin
            {in_valid, in_hash, in_last, in_encrypt, in_block} <= {1'b1, !encrypt, at_end, encrypt, blocks[sent]};
            if (!encrypt) sent <= sent + 1;
            if (!encrypt && at_end) message <= message + 1;
        end
    end

    always @(posedge clk) begin
        out_ready <= $urandom % 2 == 0;
        if (!rst && out_valid && out_ready) begin
            if (out_encrypted !== (LANES > 0 && ciphertexts == answered)) $fatal(1, "FAILED: a response out of turn");
            if (out_encrypted) begin
                if (out_cipher !== CIPHER[511-:AES_BITS]) $fatal(1, "FAILED: the ciphertext is %h", out_cipher);
                ciphertexts <= ciphertexts + 1;
            end else begin
                if (out_digest !== digests[answered]) $fatal(1, "FAILED: digest %0d is %h", answered, out_digest);
                answered <= answered + 1;
            end
        end
        if (answered == digests.size()) begin
            $display("PASSED: %0d digests, %0d encryptions", answered, ciphertexts);
            $finish;
        end
    end
endmodule
