// AES-128's next round key. It has no S-boxes of its own: the caller puts the key's last word through the hash's.
module aes_key_step (
    input  logic [  3:0] round,  // of `key`, from 0
    input  logic [127:0] key,
    input  logic [ 31:0] substituted,
    output logic [127:0] next
);
    logic [31:0] constant, word;

    always_comb begin
        constant = 32'h0100_0000;
        for (int i = 0; i < 9; i++) if (round > 4'(i)) constant = field::twice(constant);
    end

    // Each word builds on the one before. Written as a chain, that maps to one LUT a bit.
    always_comb begin
        word = field::up(substituted, 1) ^ constant;
        for (int at = 96; at >= 0; at -= 32) begin
            word ^= key[at+:32];
            next[at+:32] = word;
        end
    end
endmodule
