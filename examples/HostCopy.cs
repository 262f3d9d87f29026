// cleat from C#: a copy between two pinned arrays, by a kernel of its own.
// Each handle retains the device, so the garbage collector may finalize them in any order.
// Build: mcs HostCopy.cs
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

static class Native
{
    public const int Float32 = 10;
    const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

    public struct Shape { public UIntPtr Rows, Columns; }
    public struct Range { public UIntPtr Dimensions, X, Y, Z; }
    public struct Arg { public int Kind; public uint Flags; public UIntPtr Size; public long Value; }

    [DllImport("cleat")] public static extern IntPtr cleat_open_at(
        [MarshalAs(Utf8)] string selector, [MarshalAs(Utf8)] string where);
    [DllImport("cleat")] public static extern IntPtr cleat_retain(IntPtr device);
    [DllImport("cleat")] public static extern int cleat_close(IntPtr device);
    [DllImport("cleat")] public static extern UIntPtr cleat_last_error(
        IntPtr device, byte[] buffer, UIntPtr capacity);
    [DllImport("cleat")] public static extern IntPtr cleat_compile_at(IntPtr device,
        [MarshalAs(Utf8)] string source, [MarshalAs(Utf8)] string name, [MarshalAs(Utf8)] string where);
    [DllImport("cleat")] public static extern void cleat_kernel_free(IntPtr kernel);
    [DllImport("cleat")] public static extern Shape cleat_vector(UIntPtr count);
    [DllImport("cleat")] public static extern IntPtr cleat_wrap_at(
        IntPtr device, int type, Shape shape, IntPtr data, [MarshalAs(Utf8)] string where);
    [DllImport("cleat")] public static extern void cleat_array_free(IntPtr array);
    [DllImport("cleat")] public static extern Range cleat_over(Handle array);
    [DllImport("cleat")] public static extern Arg cleat_in(Handle array);
    [DllImport("cleat")] public static extern Arg cleat_out(Handle array);
    [DllImport("cleat")] public static extern int cleat_launch_at(
        Handle kernel, Range global, Arg[] args, UIntPtr count, [MarshalAs(Utf8)] string where);

    public static string Here([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        => file + ":" + line;
}

sealed class Handle : SafeHandle
{
    readonly IntPtr device;
    readonly Action<IntPtr> free;

    public Handle(IntPtr device, IntPtr value, Action<IntPtr> free) : base(IntPtr.Zero, true)
    {
        this.device = Native.cleat_retain(device);
        this.free = free;
        SetHandle(value);
    }

    public override bool IsInvalid => false; // cleat accepts a null handle everywhere

    protected override bool ReleaseHandle()
    {
        free(handle);
        Native.cleat_close(device);
        return true;
    }
}

static class HostCopy
{
    const string Source = @"kernel void copy(global const float *from, global float *to) {
                                to[get_global_id(0)] = from[get_global_id(0)];
                            }";

    static Handle Wrap(IntPtr device, float[] values, string where)
    {
        var pin = GCHandle.Alloc(values, GCHandleType.Pinned);
        var shape = Native.cleat_vector((UIntPtr)values.Length);
        var array = Native.cleat_wrap_at(device, Native.Float32, shape, pin.AddrOfPinnedObject(), where);
        return new Handle(device, array, a => { Native.cleat_array_free(a); pin.Free(); });
    }

    static string LastError(IntPtr device)
    {
        var text = new byte[4096];
        Native.cleat_last_error(device, text, (UIntPtr)text.Length);
        return Encoding.UTF8.GetString(text).TrimEnd('\0');
    }

    static void Main()
    {
        float[] from = { 1, 2, 3, 4 }, to = new float[4];
        IntPtr device = Native.cleat_open_at(null, Native.Here());
        try {
            IntPtr copy = Native.cleat_compile_at(device, Source, "copy", Native.Here());
            using (Handle kernel = new Handle(device, copy, Native.cleat_kernel_free),
                          a = Wrap(device, from, Native.Here()), b = Wrap(device, to, Native.Here())) {
                Native.Arg[] args = { Native.cleat_in(a), Native.cleat_out(b) };
                if (Native.cleat_launch_at(kernel, Native.cleat_over(b), args, (UIntPtr)2, Native.Here()) != 0)
                    throw new InvalidOperationException(LastError(device));
            }
        } finally {
            Native.cleat_close(device);
        }
        Console.WriteLine(string.Join(" ", to));
    }
}
