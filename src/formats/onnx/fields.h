#pragma once

#include <cstdint>

// The numbers of the fields of ONNX's protobuf messages that irlens reads or copies, under the
// names that onnx.proto gives them.
namespace irlens::onnx {

struct ModelProto {
  static constexpr std::uint32_t kIrVersion = 1;
  static constexpr std::uint32_t kProducerName = 2;
  static constexpr std::uint32_t kProducerVersion = 3;
  static constexpr std::uint32_t kDomain = 4;
  static constexpr std::uint32_t kModelVersion = 5;
  static constexpr std::uint32_t kDocString = 6;
  static constexpr std::uint32_t kGraph = 7;
  static constexpr std::uint32_t kOpsetImport = 8;
  static constexpr std::uint32_t kMetadataProps = 14;
  static constexpr std::uint32_t kTrainingInfo = 20;
  static constexpr std::uint32_t kFunctions = 25;
  static constexpr std::uint32_t kConfiguration = 26;
};

struct GraphProto {
  static constexpr std::uint32_t kNode = 1;
  static constexpr std::uint32_t kName = 2;
  static constexpr std::uint32_t kInitializer = 5;
  static constexpr std::uint32_t kDocString = 10;
  static constexpr std::uint32_t kInput = 11;
  static constexpr std::uint32_t kOutput = 12;
  static constexpr std::uint32_t kValueInfo = 13;
  static constexpr std::uint32_t kQuantizationAnnotation = 14;
  static constexpr std::uint32_t kSparseInitializer = 15;
  static constexpr std::uint32_t kMetadataProps = 16;
};

struct FunctionProto {
  static constexpr std::uint32_t kName = 1;
  static constexpr std::uint32_t kInput = 4;
  static constexpr std::uint32_t kOutput = 5;
  static constexpr std::uint32_t kAttribute = 6;
  static constexpr std::uint32_t kNode = 7;
  static constexpr std::uint32_t kDocString = 8;
  static constexpr std::uint32_t kOpsetImport = 9;
  static constexpr std::uint32_t kDomain = 10;
  static constexpr std::uint32_t kAttributeProto = 11;
  static constexpr std::uint32_t kValueInfo = 12;
  static constexpr std::uint32_t kOverload = 13;
  static constexpr std::uint32_t kMetadataProps = 14;
};

struct NodeProto {
  static constexpr std::uint32_t kInput = 1;
  static constexpr std::uint32_t kOutput = 2;
  static constexpr std::uint32_t kName = 3;
  static constexpr std::uint32_t kOpType = 4;
  static constexpr std::uint32_t kAttribute = 5;
  static constexpr std::uint32_t kDocString = 6;
  static constexpr std::uint32_t kDomain = 7;
  static constexpr std::uint32_t kOverload = 8;
  static constexpr std::uint32_t kMetadataProps = 9;
};

struct AttributeProto {
  static constexpr std::uint32_t kName = 1;
  static constexpr std::uint32_t kF = 2;
  static constexpr std::uint32_t kI = 3;
  static constexpr std::uint32_t kS = 4;
  static constexpr std::uint32_t kT = 5;
  static constexpr std::uint32_t kG = 6;
  static constexpr std::uint32_t kFloats = 7;
  static constexpr std::uint32_t kInts = 8;
  static constexpr std::uint32_t kStrings = 9;
  static constexpr std::uint32_t kTensors = 10;
  static constexpr std::uint32_t kGraphs = 11;
  static constexpr std::uint32_t kDocString = 13;
  static constexpr std::uint32_t kTp = 14;
  static constexpr std::uint32_t kTypeProtos = 15;
  static constexpr std::uint32_t kType = 20;
  static constexpr std::uint32_t kRefAttrName = 21;
  static constexpr std::uint32_t kSparseTensor = 22;
  static constexpr std::uint32_t kSparseTensors = 23;
};

struct TensorProto {
  static constexpr std::uint32_t kDims = 1;
  static constexpr std::uint32_t kDataType = 2;
  static constexpr std::uint32_t kSegment = 3;
  static constexpr std::uint32_t kFloatData = 4;
  static constexpr std::uint32_t kInt32Data = 5;
  static constexpr std::uint32_t kStringData = 6;
  static constexpr std::uint32_t kInt64Data = 7;
  static constexpr std::uint32_t kName = 8;
  static constexpr std::uint32_t kRawData = 9;
  static constexpr std::uint32_t kDoubleData = 10;
  static constexpr std::uint32_t kUint64Data = 11;
  static constexpr std::uint32_t kDocString = 12;
  static constexpr std::uint32_t kExternalData = 13;
  static constexpr std::uint32_t kDataLocation = 14;
  static constexpr std::uint32_t kMetadataProps = 16;
};

struct SparseTensorProto {
  static constexpr std::uint32_t kValues = 1;
  static constexpr std::uint32_t kIndices = 2;
  static constexpr std::uint32_t kDims = 3;
};

struct ValueInfoProto {
  static constexpr std::uint32_t kName = 1;
  static constexpr std::uint32_t kType = 2;
  static constexpr std::uint32_t kDocString = 3;
  static constexpr std::uint32_t kMetadataProps = 4;
};

struct TypeProto {
  static constexpr std::uint32_t kTensorType = 1;
  static constexpr std::uint32_t kSequenceType = 4;
  static constexpr std::uint32_t kMapType = 5;
  static constexpr std::uint32_t kOpaqueType = 7;
  static constexpr std::uint32_t kSparseTensorType = 8;
  static constexpr std::uint32_t kOptionalType = 9;

  struct Tensor {
    static constexpr std::uint32_t kElemType = 1;
    static constexpr std::uint32_t kShape = 2;
  };

  struct Sequence {
    static constexpr std::uint32_t kElemType = 1;
  };

  struct Map {
    static constexpr std::uint32_t kKeyType = 1;
    static constexpr std::uint32_t kValueType = 2;
  };
};

struct TensorShapeProto {
  static constexpr std::uint32_t kDim = 1;

  struct Dimension {
    static constexpr std::uint32_t kDimValue = 1;
    static constexpr std::uint32_t kDimParam = 2;
  };
};

struct TensorAnnotation {
  static constexpr std::uint32_t kTensorName = 1;
  static constexpr std::uint32_t kQuantParameterTensorNames = 2;
};

struct OperatorSetIdProto {
  static constexpr std::uint32_t kDomain = 1;
  static constexpr std::uint32_t kVersion = 2;
};

struct StringStringEntryProto {
  static constexpr std::uint32_t kKey = 1;
  static constexpr std::uint32_t kValue = 2;
};

/// The value of TensorProto.data_location for a tensor in another file.
constexpr std::int32_t kExternalLocation = 1;

}  // namespace irlens::onnx
