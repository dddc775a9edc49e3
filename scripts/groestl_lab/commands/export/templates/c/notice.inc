#if LISTED(@BITS@, 1) && !defined(GROESTL_NOTHING_TO_SAY_@BITS@) && !defined(GROESTL_ALLOW_TABLES)
#define GROESTL_NOTHING_TO_SAY_@BITS@
#pragma message("This build has no constant-time kernel of Groestl-@BITS@ for its CPU, so its timing can leak " \
                "the message. If your messages are public, define GROESTL_ALLOW_TABLES.")
#endif
