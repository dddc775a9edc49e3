// MixBytes, or with `aes` MixColumns and AddRoundKey of the first LANES lanes, on groestl_mix_column's terms.
module groestl_mix #(
    parameter int WIDTH = 512,
    parameter int LANES = 0
) (
    input  logic             aes,
    input  logic             bypass,
    input  logic [WIDTH-1:0] in,
    input  logic [WIDTH-1:0] key,
    output logic [WIDTH-1:0] out
);
    for (genvar j = 0; j < WIDTH / 64; j++) begin : g_column
        localparam int AT = WIDTH - 64 - 64 * j;
        groestl_mix_column #(.LANES((LANES + 1 - j % 2) / 2), .SOLE(LANES == 1 && j % 2 == 0)) mixer (
            .aes, .bypass, .in(in[AT+:64]), .key(key[AT+:64]), .out(out[AT+:64])
        );
    end
endmodule
