%# overloads: pycuda thrust cuda _M_re _M_im
%# with: complex
%# needs: complex
namespace pycuda { using namespace ::std; }
namespace thrust { using namespace ::std; }
namespace cuda { namespace std { using namespace ::std; } }
#define _M_re x
#define _M_im y
