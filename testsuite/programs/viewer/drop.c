/* Drops a file on a window by the XDND protocol, as a file manager does. Usage: drop WINDOW URI */
#include <X11/Xlib.h>
#include <stdlib.h>
#include <string.h>

enum { XDND_VERSION = 5 };

static Display *display;

static Atom atom(const char *name)
{
    return XInternAtom(display, name, False);
}

static void tell(Window target, const char *type, const long data[5])
{
    XEvent event = {.xclient = {.type = ClientMessage, .window = target, .format = 32}};

    event.xclient.message_type = atom(type);
    memcpy(event.xclient.data.l, data, sizeof event.xclient.data.l);
    XSendEvent(display, target, False, NoEventMask, &event);
}

static void hand_over(const XSelectionRequestEvent *request, const char *uri)
{
    XEvent reply = {.xselection = {.type = SelectionNotify,
                                   .requestor = request->requestor,
                                   .selection = request->selection,
                                   .target = request->target,
                                   .property = request->property,
                                   .time = request->time}};

    XChangeProperty(display, request->requestor, request->property, request->target, 8,
                    PropModeReplace, (const unsigned char *)uri, (int)strlen(uri));
    XSendEvent(display, request->requestor, False, NoEventMask, &reply);
}

int main(int argc, char **argv)
{
    display = argc == 3 ? XOpenDisplay(NULL) : NULL;
    if (!display)
        return 2;
    const Window target = strtoul(argv[1], NULL, 0);
    const long own =
        (long)XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);

    XSetSelectionOwner(display, atom("XdndSelection"), own, CurrentTime);
    tell(target, "XdndEnter", (long[5]){own, XDND_VERSION << 24, (long)atom("text/uri-list")});
    tell(target, "XdndPosition", (long[5]){own, 0, 0, CurrentTime, (long)atom("XdndActionCopy")});
    tell(target, "XdndDrop", (long[5]){own});
    for (XEvent event;;) {
        XNextEvent(display, &event);
        if (event.type == SelectionRequest)
            hand_over(&event.xselectionrequest, argv[2]);
        if (event.type == ClientMessage && event.xclient.message_type == atom("XdndFinished"))
            return 0;
    }
}
