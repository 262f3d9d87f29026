/* Where a program starts on Windows. It gives main() what it has elsewhere: arguments in UTF-8,
 * standard streams that pass bytes unchanged, and a terminal that shows UTF-8. */
#include "base/windows/wide.h"
#include "cli/command.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

int main(int argc, char **argv);

/* The console outlives the program, so it gets its code page back. */
static UINT code_page;

static BOOL WINAPI restore_console(DWORD event) {
    (void)event;
    if (code_page) SetConsoleOutputCP(code_page);
    return FALSE;
}

static void prepare_streams(void) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setvbuf(stderr, NULL, _IONBF, 0);
    code_page = GetConsoleOutputCP();
    SetConsoleCtrlHandler(restore_console, TRUE);
    SetConsoleOutputCP(CP_UTF8);
}

int wmain(int argc, wchar_t **wide) {
    prepare_streams();
    char **argv = calloc((size_t)argc + 1, sizeof *argv);
    int count = 0;
    while (argv && count < argc && (argv[count] = clt_narrow(wide[count])))
        count++;
    int status = count == argc ? main(argc, argv) : !fail("out of memory");
    while (count)
        free(argv[--count]);
    free(argv);
    restore_console(0);
    return status;
}
